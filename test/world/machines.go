package world

import (
	"cmp"
	"context"

	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbv2types "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
	. "github.com/onsi/ginkgo/v2" //nolint:revive,staticcheck // reads as in a spec
	. "github.com/onsi/gomega"    //nolint:revive,staticcheck // reads as in a spec
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	infrav1 "example.com/ballast/v3/api/v1beta2"
)

// BootstrapData is what every machine's Secret has at first.
const BootstrapData = "#cloud-config\nruncmd: [echo TOP-SECRET]\n"

// Machine is a Machine with its AWSMachine and its bootstrap Secret.
type Machine struct {
	Core   *clusterv1.Machine
	AWS    *infrav1.AWSMachine
	Secret *corev1.Secret
}

// AddWorker creates a worker machine, linked as Cluster API links it.
func (w *World) AddWorker(cluster *clusterv1.Cluster, name string, spec infrav1.AWSMachineSpec) Machine {
	GinkgoHelper()
	return w.addMachine(cluster, name, spec, map[string]string{clusterv1.ClusterNameLabel: cluster.Name})
}

// AddControlPlane creates a control-plane machine.
func (w *World) AddControlPlane(cluster *clusterv1.Cluster, name string) Machine {
	GinkgoHelper()
	return w.addMachine(cluster, name, infrav1.AWSMachineSpec{}, map[string]string{clusterv1.ClusterNameLabel: cluster.Name, clusterv1.MachineControlPlaneLabel: ""})
}

func (w *World) addMachine(cluster *clusterv1.Cluster, name string, spec infrav1.AWSMachineSpec, labels map[string]string) Machine {
	m := Machine{
		Secret: &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: cluster.Namespace, Name: name},
			Data:       map[string][]byte{"format": []byte("cloud-config"), "value": []byte(BootstrapData)},
		},
		Core: &clusterv1.Machine{
			ObjectMeta: metav1.ObjectMeta{Namespace: cluster.Namespace, Name: name, Labels: labels, Finalizers: []string{clusterv1.MachineFinalizer}},
			Spec: clusterv1.MachineSpec{
				ClusterName: cluster.Name, Version: "v1.34.3", InfrastructureRef: reference("AWSMachine", name),
				Bootstrap: clusterv1.Bootstrap{DataSecretName: &name},
			},
		},
	}
	w.Create(m.Secret)
	w.Create(m.Core)
	spec.InstanceType = cmp.Or(spec.InstanceType, "t3.large")
	m.AWS = &infrav1.AWSMachine{ObjectMeta: ownedBy(m.Core, "Machine", cluster.Name), Spec: spec}
	m.AWS.Labels = labels
	w.Create(m.AWS)
	return m
}

// InstanceID returns the instance that the machine has recorded, or had when it was last seen.
func (w *World) InstanceID(m Machine) string {
	w.Refresh(m.AWS)
	return m.AWS.Spec.InstanceID
}

// Join gives the Machine its Node.
func (w *World) Join(m Machine) {
	w.Edit(m.Core, func() { m.Core.Status.NodeRef.Name = m.Core.Name })
}

// Targets returns the state of each target in a target group.
func (w *World) Targets(arn string) map[string]elbv2types.TargetHealthStateEnum {
	GinkgoHelper()
	out, err := w.ELBv2.DescribeTargetHealth(context.Background(), &elbv2.DescribeTargetHealthInput{TargetGroupArn: &arn})
	Expect(err).NotTo(HaveOccurred())
	states := map[string]elbv2types.TargetHealthStateEnum{}
	for _, t := range out.TargetHealthDescriptions {
		states[*t.Target.Id] = t.TargetHealth.State
	}
	return states
}

// Count returns how many times the manager has called an action of AWS.
func (w *World) Count(action string) (calls int) {
	for _, call := range w.AWS.Calls() {
		if call.Action == action {
			calls++
		}
	}
	return calls
}
