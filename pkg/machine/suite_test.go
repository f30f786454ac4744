package machine_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/machine"
	"example.com/ballast/v3/pkg/naming"
)

func TestMachine(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Machine")
}

// These start as a worker in a cluster that is ready.
var (
	owner       = naming.Owner{Namespace: "default", Cluster: "prod"}
	awsCluster  *infrav1.AWSCluster
	awsMachine  *infrav1.AWSMachine
	coreMachine *clusterv1.Machine
)

var _ = BeforeEach(func() {
	awsCluster = &infrav1.AWSCluster{Spec: infrav1.AWSClusterSpec{Region: "us-east-1"}}
	awsCluster.Status.NetworkStatus = infrav1.NetworkStatus{
		Subnets: []infrav1.SubnetStatus{{ResourceID: "subnet-a", AvailabilityZone: "us-east-1a"}, {ResourceID: "subnet-b", AvailabilityZone: "us-east-1b"}},
		SecurityGroups: map[infrav1.SecurityGroupRole]infrav1.SecurityGroupStatus{
			infrav1.SecurityGroupNode: {ID: "sg-node"}, infrav1.SecurityGroupLB: {ID: "sg-lb"}, infrav1.SecurityGroupControlPlane: {ID: "sg-controlplane"},
		},
	}
	awsMachine = &infrav1.AWSMachine{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "web", UID: "uid-1"},
		Spec:       infrav1.AWSMachineSpec{InstanceType: "m5.large", AMI: infrav1.AMIReference{ID: "ami-1"}},
	}
	coreMachine = &clusterv1.Machine{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "web-machine"}}
})

func desire() machine.Desired { return machine.Desire(owner, awsCluster, awsMachine, coreMachine) }
