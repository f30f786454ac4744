package controllers_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/annotation"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/world"
)

var _ = Describe("An AWSCluster", func() {
	var (
		w          *world.World
		owner      *clusterv1.Cluster
		awsCluster *infrav1.AWSCluster
	)
	BeforeEach(func() {
		w = world.New()
		owner, awsCluster = w.AddCluster("default", "demo", infrav1.AWSClusterSpec{})
	})
	ready := func() string { return w.Condition(awsCluster, infrav1.ReadyCondition) }

	It("gets only the endpoint and the VPC's id written to its spec", func() {
		w.Settle()
		Expect(ready()).To(HavePrefix("True"))
		status := awsCluster.Status.NetworkStatus
		Expect(awsCluster.Spec).To(Equal(infrav1.AWSClusterSpec{
			Region:               world.Region,
			ControlPlaneEndpoint: infrav1.APIEndpoint{Host: status.APIServerELB.DNSName, Port: 6443},
			Network:              infrav1.NetworkSpec{VPC: infrav1.VPCSpec{ID: status.VPC.ID}},
		}))
		Expect(awsCluster.Status.Initialization.Provisioned).To(HaveValue(BeTrue()))
		Expect(awsCluster.Status.FailureDomains).To(HaveLen(3))
		Expect(status.Subnets).To(HaveLen(6))
		Expect(w.Manager.Events).To(ContainElement(HavePrefix("Normal CreatedLoadBalancer: Created load balancer default-demo-apiserver")))
	})

	It("is written at most once a reconcile, ahead of its status", func() {
		w.AWS.SetDelays(fakeaws.Delays{LoadBalancer: 10 * time.Second})
		for range 10 {
			w.Manager.Writes = nil
			w.Reconcile(w.Clusters, &infrav1.AWSClusterList{})
			w.Clock.Step(2 * time.Second)
			own := slices.DeleteFunc(w.Manager.Writes, func(write string) bool { return !strings.HasSuffix(write, " demo") })
			Expect(strings.Join(own, ", ")).To(BeElementOf("", "patch demo", "update status demo", "patch demo, update status demo"))
		}
		Expect(ready()).To(HavePrefix("True"))
	})

	It("records no keys of a stored map of tags that is above the limit, and stays Ready", func() {
		w.Settle()
		w.Edit(awsCluster, func() {
			awsCluster.Spec.Network.VPC.Tags = infrav1.Tags{}
			for i := range 1000 {
				awsCluster.Spec.Network.VPC.Tags[fmt.Sprint("key-", i)] = ""
			}
		})
		w.Settle()
		Expect(ready()).To(HavePrefix("True"))
		Expect(annotation.AppliedTagKeys.Text(awsCluster)).To(BeEmpty())
	})

	It("is not written again while its deletion stays blocked", func(ctx context.Context) {
		w.Settle()
		w.Refresh(awsCluster)
		Expect(w.EC2.CreateNetworkInterface(ctx, &ec2.CreateNetworkInterfaceInput{SubnetId: &awsCluster.Status.NetworkStatus.Subnets[0].ResourceID})).Error().To(Succeed())
		w.Delete(awsCluster)
		w.Run(10)
		Expect(ready()).To(ContainSubstring("while it is used by"))
		w.EditStatus(awsCluster, func() { // conditions go by the real time, of which too little has gone by
			for i := range awsCluster.Status.Conditions {
				awsCluster.Status.Conditions[i].LastTransitionTime = metav1.Unix(1, 0)
			}
		})
		w.Manager.Writes = nil
		w.Run(3)
		Expect(w.Manager.Writes).To(BeEmpty())
	})

	It("has its finalizer stored before anything is made", func() {
		w.Manager.BeforeWrite = func(string) error { return errors.New("down") }
		w.Run(3)
		Expect(w.AWS.Writes()).To(BeEmpty())
	})

	It("keeps one VPC while it cannot be saved", func() {
		w.Run(1)
		w.Manager.BeforeWrite = func(write string) error {
			if write == "patch demo" {
				return errors.New("down")
			}
			return nil
		}
		for range 5 {
			w.Run(1)
			w.Restart()
		}
		Expect(w.AWS.Inventory()).To(Equal(fakeaws.Inventory{VPCs: 1}))
	})

	It("starts its load balancer without waiting for the NAT gateways, and is Ready only after both", func() {
		w.AWS.SetDelays(fakeaws.Delays{NATCreate: time.Hour})
		w.Run(5)
		Expect(w.Condition(awsCluster, infrav1.LoadBalancerReadyCondition)).To(HavePrefix("True"))
		Expect(ready()).To(HavePrefix("False Waiting: NatGatewaysReady"))
		Expect(awsCluster.Status.Ready).To(BeFalse())
	})

	It("shows AWS's error code, once, and stays provisioned", func() {
		w.Settle()
		w.AWS.ResetCalls()
		w.Manager.Events = nil
		w.AWS.Inject(fakeaws.Fault{Action: "DescribeSecurityGroups", Code: "UnauthorizedOperation", Status: 403})
		w.Run(1)
		w.Manager.Writes = nil
		w.Run(3)
		Expect(ready()).To(HavePrefix("False UnauthorizedOperation: ClusterSecurityGroupsReady: DescribeSecurityGroups"))
		Expect(awsCluster.Status.Ready).To(BeTrue())
		Expect(awsCluster.Status.NetworkStatus.SecurityGroups).To(HaveLen(4))
		Expect(w.Manager.Events).To(HaveLen(1))
		Expect(w.Manager.Writes).To(BeEmpty())
		Expect(w.AWS.Writes()).To(BeEmpty())
	})

	It("is reconciled less and less often while it fails", func() {
		w.AWS.Inject(fakeaws.Fault{Action: "CreateVpc", Code: "VpcLimitExceeded", Status: 400})
		w.Run(30)
		Expect(ready()).To(HavePrefix("False VpcLimitExceeded"))
		Expect(w.ReconcileAll()).To(Equal(5 * time.Minute))
	})

	It("rebuilds a lost status without a write to AWS", func() {
		w.Settle()
		w.Refresh(awsCluster)
		was := awsCluster.Status.DeepCopy()
		w.EditStatus(awsCluster, func() { awsCluster.Status = infrav1.AWSClusterStatus{} })
		w.Restart()
		w.AWS.ResetCalls()
		w.Settle()
		Expect(ready()).To(HavePrefix("True"))
		Expect(awsCluster.Status.NetworkStatus).To(Equal(was.NetworkStatus))
		Expect(w.AWS.Writes()).To(BeEmpty())
	})

	It("keeps another writer's condition when their writes cross", func() {
		w.Manager.BeforeWrite = func(write string) error {
			if write == "update status demo" {
				w.Manager.BeforeWrite = nil
				w.EditStatus(awsCluster, func() {
					awsCluster.Status.Conditions = []metav1.Condition{{Type: "Theirs", Status: "True", Reason: "Set"}}
				})
			}
			return nil
		}
		w.Run(1)
		Expect(w.Condition(awsCluster, "Theirs")).To(HavePrefix("True"))
		Expect(ready()).To(HavePrefix("False Waiting"))
	})

	It("keeps its failure domains when the load balancer is lost", func(ctx context.Context) {
		w.Settle()
		w.Refresh(awsCluster)
		_, err := w.ELBv2.DeleteLoadBalancer(ctx, &elbv2.DeleteLoadBalancerInput{LoadBalancerArn: &awsCluster.Status.NetworkStatus.APIServerELB.ARN})
		Expect(err).NotTo(HaveOccurred())
		w.Run(3)
		Expect(ready()).To(HavePrefix("False EndpointLost"))
		Expect(awsCluster.Status.FailureDomains).To(HaveEach(HaveField("ControlPlane", HaveValue(BeTrue()))))
		Expect(w.AWS.Inventory().LoadBalancers).To(BeZero())
	})

	It("gets a NAT gateway back at once that was deleted too long ago to be listed", func(ctx context.Context) {
		w.Settle()
		w.Refresh(awsCluster)
		Expect(w.EC2.DeleteNatGateway(ctx, &ec2.DeleteNatGatewayInput{NatGatewayId: &awsCluster.Status.NetworkStatus.Subnets[0].NATGatewayID})).Error().To(Succeed())
		w.Clock.Step(2 * time.Hour)
		w.Restart()
		w.ReconcileAll()
		Expect(w.AWS.Inventory().NATGateways).To(Equal(3))
	})

	It("loses a tag that left the spec while tagging was failing", func(ctx context.Context) {
		w.Settle()
		w.AWS.Inject(fakeaws.Fault{Action: "AddTags", Code: "AccessDenied", Status: 403})
		w.Edit(awsCluster, func() { awsCluster.Spec.AdditionalTags = infrav1.Tags{"team": "a"} })
		w.Run(3)
		Expect(ready()).To(HavePrefix("True"))
		Expect(w.Condition(awsCluster, infrav1.TagsReadyCondition)).To(HavePrefix("False AccessDenied"))
		vpcTags := func() naming.Tags {
			out, err := w.EC2.DescribeVpcs(ctx, &ec2.DescribeVpcsInput{VpcIds: []string{awsCluster.Spec.Network.VPC.ID}})
			Expect(err).NotTo(HaveOccurred())
			return cloud.FromEC2Tags(out.Vpcs[0].Tags)
		}
		Expect(vpcTags()).To(HaveKey("team"))
		w.Edit(awsCluster, func() { awsCluster.Spec.AdditionalTags = nil })
		w.Restart()
		w.Settle()
		Expect(vpcTags()).NotTo(HaveKey("team"))
	})

	It("waits for the name to resolve only when the spec asks for that", func() {
		w.Clusters.LookupHost = func(context.Context, string) ([]string, error) { return nil, errors.New("no such host") }
		w.Edit(awsCluster, func() {
			awsCluster.Spec.ControlPlaneLoadBalancer = &infrav1.LoadBalancerSpec{DNSResolutionCheck: infrav1.DNSResolutionCheckEnabled}
		})
		w.Run(5)
		Expect(ready()).To(ContainSubstring("to resolve"))
		Expect(awsCluster.Spec.ControlPlaneEndpoint).To(BeZero())
		w.Edit(awsCluster, func() { awsCluster.Spec.ControlPlaneLoadBalancer = nil })
		w.Settle()
		Expect(ready()).To(HavePrefix("True"))
	})

	It("waits for the user's endpoint when the load balancer is disabled", func() {
		w.Edit(awsCluster, func() {
			awsCluster.Spec.ControlPlaneLoadBalancer = &infrav1.LoadBalancerSpec{LoadBalancerType: infrav1.LoadBalancerTypeDisabled}
		})
		w.Settle()
		Expect(ready()).To(ContainSubstring("spec.controlPlaneEndpoint"))
		w.Edit(awsCluster, func() { awsCluster.Spec.ControlPlaneEndpoint = infrav1.APIEndpoint{Host: "api.example.com", Port: 443} })
		w.Settle()
		Expect(ready()).To(HavePrefix("True"))
		Expect(w.AWS.Inventory().LoadBalancers).To(BeZero())
	})

	It("is left alone while paused, even when deleted", func() {
		w.Settle()
		w.Edit(owner, func() { owner.Spec.Paused = new(true) })
		w.Delete(awsCluster)
		w.AWS.ResetCalls()
		w.Settle()
		Expect(w.Condition(awsCluster, infrav1.PausedCondition)).To(HavePrefix("True"))
		Expect(w.AWS.Calls()).To(BeEmpty())
	})

	It("is not written to when externally managed", func() {
		w.Edit(awsCluster, func() { awsCluster.Annotations = map[string]string{clusterv1.ManagedByAnnotation: "terraform"} })
		w.Settle()
		Expect(w.Manager.Writes).To(BeEmpty())
		Expect(w.AWS.Calls()).To(BeEmpty())
	})

	It("is deleted with nothing left after its Cluster has gone", func() {
		w.Settle()
		w.Edit(owner, func() { owner.Finalizers = nil })
		w.Delete(owner)
		w.Delete(awsCluster)
		w.Settle()
		Expect(w.Refresh(awsCluster)).To(BeFalse())
		Expect(w.AWS.Inventory()).To(BeZero())
	})

	It("leaves nothing when deleted before AWS shows its VPC", func() {
		w.AWS.SetReadLag(10 * time.Second)
		w.ReconcileAll()
		w.ReconcileAll()
		Expect(w.AWS.Inventory().VPCs).To(Equal(1))
		w.Delete(awsCluster)
		w.Restart()
		w.Settle()
		Expect(w.Refresh(awsCluster)).To(BeFalse())
		Expect(w.AWS.Inventory()).To(BeZero())
	})

	DescribeTable("causes AWS calls only if the identity allows its namespace", func(allowed *infrav1.AllowedNamespaces, admitted bool) {
		w.Create(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "default", Labels: map[string]string{"team": "a"}}})
		w.Create(&infrav1.AWSClusterControllerIdentity{
			ObjectMeta: metav1.ObjectMeta{Name: "default"}, Spec: infrav1.AWSClusterControllerIdentitySpec{AllowedNamespaces: allowed},
		})
		w.Run(2)
		Expect(strings.HasPrefix(w.Condition(awsCluster, infrav1.PrincipalUsageAllowedCondition), "True")).To(Equal(admitted))
		called := len(w.AWS.Calls()) > 0
		Expect(called).To(Equal(admitted))
	},
		Entry("absent", nil, false),
		Entry("empty", &infrav1.AllowedNamespaces{}, true),
		Entry("an empty list", &infrav1.AllowedNamespaces{List: []string{}}, false),
		Entry("listed", &infrav1.AllowedNamespaces{List: []string{"default"}}, true),
		Entry("not listed", &infrav1.AllowedNamespaces{List: []string{"other"}}, false),
		Entry("selected", &infrav1.AllowedNamespaces{Selector: metav1.LabelSelector{MatchLabels: map[string]string{"team": "a"}}}, true),
		Entry("not selected", &infrav1.AllowedNamespaces{Selector: metav1.LabelSelector{MatchLabels: map[string]string{"team": "b"}}}, false),
	)
})
