package world_test

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	expv1 "example.com/ballast/v3/exp/api/v1beta2"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/world"
)

func TestWorld(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "World")
}

// releasedActions is written by make record-iam.
//
//go:embed testdata/released-actions.txt
var releasedActions string

// denyAllBut refuses the calls whose IAM action is not listed. It judges no resources or conditions.
func denyAllBut(allowed []string) func(fakeaws.Call) *fakeaws.Fault {
	services := map[string]string{"elb": "elasticloadbalancing", "elbv2": "elasticloadbalancing"}
	actions := map[string]string{
		"s3:ListBuckets": "s3:ListAllMyBuckets", "s3:ListObjectVersions": "s3:ListBucketVersions", "s3:ListObjectsV2": "s3:ListBucket",
		"s3:HeadObject": "s3:GetObject", "s3:HeadBucket": "s3:ListBucket",
	}
	return func(call fakeaws.Call) *fakeaws.Fault {
		name := cmp.Or(services[call.Service], call.Service) + ":" + call.Action
		switch {
		case name == "sts:GetCallerIdentity", slices.Contains(allowed, cmp.Or(actions[name], name)):
			return nil
		case call.Service == "ec2":
			return &fakeaws.Fault{Code: "UnauthorizedOperation"}
		case call.Service == "ssm", call.Service == "secretsmanager":
			return &fakeaws.Fault{Code: "AccessDeniedException"}
		}
		return &fakeaws.Fault{Code: "AccessDenied"}
	}
}

var _ = Describe("Under the released IAM policy", func() {
	var w *world.World
	BeforeEach(func() {
		w = world.New()
		w.AWS.ChooseFaults(denyAllBut(strings.Fields(releasedActions)))
	})

	It("a cluster would notice an action that is missing", func() {
		w.AWS.ChooseFaults(denyAllBut(slices.DeleteFunc(strings.Fields(releasedActions), func(action string) bool { return action == "ec2:CreateVpc" })))
		_, awsCluster := w.AddCluster("default", "demo", infrav1.AWSClusterSpec{})
		w.Run(3)
		Expect(w.Condition(awsCluster, infrav1.ReadyCondition)).To(HavePrefix("False UnauthorizedOperation"))
	})

	It("a cluster with every part is created, edited and deleted", func() {
		zone := w.AWS.CreateHostedZone(fakeaws.DefaultAccount, "example.com", false)
		owner, awsCluster := w.AddCluster("default", "demo", infrav1.AWSClusterSpec{
			SecondaryControlPlaneLoadBalancer: &infrav1.LoadBalancerSpec{Name: "inside", Scheme: "internal", LoadBalancerType: infrav1.LoadBalancerTypeNLB},
			ControlPlaneDNS:                   &infrav1.ControlPlaneDNS{HostedZoneID: zone, Name: "api.example.com"},
			S3Bucket:                          &infrav1.S3Bucket{Name: "cluster-api-provider-aws-demo", PresignedURLDuration: &metav1.Duration{Duration: time.Hour}},
			Bastion:                           infrav1.Bastion{Enabled: true},
			AdditionalTags:                    map[string]string{"old": "tag"},
		})
		machines := []world.Machine{w.AddControlPlane(owner, "secrets-manager")}
		for _, route := range []struct {
			name string
			spec infrav1.AWSMachineSpec
		}{
			{"parameters", infrav1.AWSMachineSpec{CloudInit: infrav1.CloudInit{SecureSecretsBackend: infrav1.SecretBackendSSMParameterStore}}},
			{"user-data", infrav1.AWSMachineSpec{CloudInit: infrav1.CloudInit{InsecureSkipSecretsManager: true}}},
			{"ignition-bucket", infrav1.AWSMachineSpec{Ignition: &infrav1.Ignition{Version: "3.4"}}},
			{"ignition-user-data", infrav1.AWSMachineSpec{Ignition: &infrav1.Ignition{Version: "3.4", StorageType: infrav1.IgnitionStorageUnencryptedUserData}}},
		} {
			m := w.AddWorker(owner, route.name, route.spec)
			if route.spec.Ignition != nil {
				w.Edit(m.Secret, func() {
					m.Secret.Data = map[string][]byte{"format": []byte("ignition"), "value": []byte(`{"ignition":{"version":"3.4.0"}}`)}
				})
			}
			machines = append(machines, m)
		}
		pool := w.AddPool(owner, "pool", 1, expv1.AWSMachinePoolSpec{})
		expectReady := func() {
			GinkgoHelper()
			w.Settle()
			Expect(w.Condition(awsCluster, infrav1.ReadyCondition)).To(HavePrefix("True"))
			Expect(w.Condition(pool.AWS, infrav1.ReadyCondition)).To(HavePrefix("True"))
			for _, m := range machines {
				Expect(w.Condition(m.AWS, infrav1.ReadyCondition)).To(HavePrefix("True"), m.AWS.Name)
			}
		}
		expectReady()
		Expect(w.AWS.Inventory()).To(SatisfyAll(
			HaveField("LoadBalancers", 2), HaveField("Instances", 7), HaveField("AutoScalingGroups", 1), HaveField("RecordSets", 2),
			HaveField("Secrets", 1), HaveField("Parameters", 1), HaveField("Objects", 1)))

		By("editing it")
		w.Join(machines[0])
		w.Scale(pool, 2)
		w.Edit(awsCluster, func() {
			awsCluster.Spec.AdditionalTags, awsCluster.Spec.Bastion.Enabled = map[string]string{"new": "tag"}, false
			awsCluster.Spec.S3Bucket.Name += "-next"
		})
		expectReady()
		Expect(w.AWS.Inventory()).To(SatisfyAll(HaveField("Secrets", 0), HaveField("Instances", 7)))
		Expect(w.MachinesOf(pool.Core)).To(HaveLen(2))
		Expect(w.AWS.Resources(awsCluster.Spec.Network.VPC.ID, awsCluster.Status.NetworkStatus.APIServerELB.ARN, w.InstanceID(machines[1]))).To(
			SatisfyAll(HaveLen(3), HaveEach(HaveField("Tags", SatisfyAll(HaveKey("new"), Not(HaveKey("old")))))))
		w.AWS.ResetCalls()
		w.ReconcileAll()
		Expect(w.AWS.Writes()).To(BeEmpty())

		By("deleting it while most machines still have their bootstrap data")
		w.Delete(owner)
		w.Settle()
		Expect(w.Refresh(owner)).To(BeFalse())
		Expect(w.AWS.Inventory()).To(BeZero())
	})
})
