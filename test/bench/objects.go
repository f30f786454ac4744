package main

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/annotation"
	"example.com/ballast/v3/internal/lists"
)

const controlPlaneSize = 3

// place is an account, with the name of its namespace and its identity.
type place struct{ account, name string }

func newPlace(number int) place {
	return place{fmt.Sprintf("1000000000%02d", number), fmt.Sprintf("team-%02d", number)}
}

// cluster has the objects of one cluster, linked as Cluster API links them.
type cluster struct {
	core *clusterv1.Cluster
	aws  *infrav1.AWSCluster
	// machines begin with the control plane's.
	machines []machine
}

type machine struct {
	core *clusterv1.Machine
	aws  *infrav1.AWSMachine
}

// specs are what every AWSCluster and AWSMachine starts from.
type specs struct {
	cluster infrav1.AWSClusterSpec
	machine infrav1.AWSMachineSpec
}

// identities returns the controller's own identity and a role in each account, as the manager leaves those that are in use.
func identities(places []place) []client.Object {
	inUse := func(name string, by ...place) (meta metav1.ObjectMeta) {
		meta.Name, meta.UID, meta.Finalizers = name, uuid.NewUUID(), []string{infrav1.IdentityFinalizer}
		annotation.UsedByNamespaces.Set(&meta, lists.Map(by, func(p place) string { return p.name }))
		return meta
	}
	own := &infrav1.AWSClusterControllerIdentity{ObjectMeta: inUse(infrav1.ControllerIdentityName, places...)}
	own.Spec.AllowedNamespaces = &infrav1.AllowedNamespaces{}
	all := []client.Object{own}
	for _, at := range places {
		all = append(all, &infrav1.AWSClusterRoleIdentity{
			ObjectMeta: inUse(at.name, at),
			Spec: infrav1.AWSClusterRoleIdentitySpec{
				AllowedNamespaces: &infrav1.AllowedNamespaces{List: []string{at.name}},
				RoleARN:           "arn:aws:iam::" + at.account + ":role/ballast",
				SourceIdentityRef: &infrav1.IdentityReference{Kind: infrav1.ControllerIdentityKind, Name: own.Name},
			},
		})
	}
	return all
}

func newCluster(at place, name string, workers int, from specs) *cluster {
	c := &cluster{core: &clusterv1.Cluster{
		ObjectMeta: metav1.ObjectMeta{Namespace: at.name, Name: name, UID: uuid.NewUUID(), Finalizers: []string{clusterv1.ClusterFinalizer}},
		Spec:       clusterv1.ClusterSpec{InfrastructureRef: reference("AWSCluster", name)},
		Status: clusterv1.ClusterStatus{
			Initialization: clusterv1.ClusterInitializationStatus{InfrastructureProvisioned: new(true), ControlPlaneInitialized: new(true)},
			Conditions: trueConditions("Available", clusterv1.ClusterRemoteConnectionProbeCondition, "InfrastructureReady", "ControlPlaneInitialized",
				"ControlPlaneAvailable", "ControlPlaneMachinesReady", "ControlPlaneMachinesUpToDate", "WorkersAvailable", "WorkerMachinesReady"),
		},
	}}
	c.aws = &infrav1.AWSCluster{ObjectMeta: ownedBy(c.core, clusterv1.ClusterKind), Spec: *from.cluster.DeepCopy()}
	c.aws.Labels = map[string]string{clusterv1.ClusterNameLabel: name}
	c.aws.Spec.IdentityRef = &infrav1.IdentityReference{Kind: infrav1.RoleIdentityKind, Name: at.name}
	c.aws.Spec.AdditionalTags = infrav1.Tags{"environment": "production", "team": at.name}

	controlPlane := metav1.OwnerReference{APIVersion: "controlplane.cluster.x-k8s.io/v1beta2", Kind: "KubeadmControlPlane", Name: name + "-control-plane", UID: uuid.NewUUID()}
	for i := range controlPlaneSize {
		m := newMachine(c.core, controlPlane, i, from, map[string]string{clusterv1.MachineControlPlaneLabel: "", clusterv1.MachineControlPlaneNameLabel: controlPlane.Name})
		m.core.Annotations = map[string]string{clusterv1.PreTerminateDeleteHookAnnotationPrefix + "/kcp-cleanup": ""}
		for _, gate := range []string{"APIServerPodHealthy", "ControllerManagerPodHealthy", "SchedulerPodHealthy", "EtcdPodHealthy", "EtcdMemberHealthy"} {
			m.core.Spec.ReadinessGates = append(m.core.Spec.ReadinessGates, clusterv1.MachineReadinessGate{ConditionType: gate})
			m.core.Status.Conditions = append(m.core.Status.Conditions, trueConditions(gate)...)
		}
		c.machines = append(c.machines, m)
	}
	set := metav1.OwnerReference{APIVersion: clusterv1.GroupVersion.String(), Kind: "MachineSet", Name: name + "-md-0-x7k2p", UID: uuid.NewUUID()}
	for i := range workers {
		c.machines = append(c.machines, newMachine(c.core, set, i, from, map[string]string{
			clusterv1.MachineDeploymentNameLabel: name + "-md-0", clusterv1.MachineSetNameLabel: set.Name, clusterv1.MachineDeploymentUniqueLabel: "2814937605-x7k2p",
		}))
	}
	return c
}

func newMachine(of *clusterv1.Cluster, owner metav1.OwnerReference, number int, from specs, labels map[string]string) machine {
	name := fmt.Sprintf("%s-%05d", owner.Name, number)
	labels[clusterv1.ClusterNameLabel], owner.Controller, owner.BlockOwnerDeletion = of.Name, new(true), new(true)
	m := machine{core: &clusterv1.Machine{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: of.Namespace, Name: name, UID: uuid.NewUUID(), Labels: labels, Finalizers: []string{clusterv1.MachineFinalizer},
			OwnerReferences: []metav1.OwnerReference{owner},
		},
		Spec: clusterv1.MachineSpec{
			ClusterName: of.Name, Version: "v1.34.3", InfrastructureRef: reference("AWSMachine", name),
			Bootstrap: clusterv1.Bootstrap{
				DataSecretName: &name, ConfigRef: clusterv1.ContractVersionedObjectReference{APIGroup: "bootstrap.cluster.x-k8s.io", Kind: "KubeadmConfig", Name: name},
			},
			Deletion: clusterv1.MachineDeletionSpec{NodeDeletionTimeoutSeconds: new(int32(10))},
		},
		Status: clusterv1.MachineStatus{Phase: string(clusterv1.MachinePhaseRunning), Conditions: trueConditions(
			"Available", "Ready", "UpToDate", "BootstrapConfigReady", "InfrastructureReady", "NodeHealthy", clusterv1.MachineNodeReadyCondition, "HealthCheckSucceeded")},
	}}
	m.aws = &infrav1.AWSMachine{ObjectMeta: ownedBy(m.core, "Machine"), Spec: *from.machine.DeepCopy()}
	m.aws.Labels, m.aws.Annotations = maps.Clone(labels), map[string]string{
		clusterv1.TemplateClonedFromNameAnnotation: owner.Name, clusterv1.TemplateClonedFromGroupKindAnnotation: "AWSMachineTemplate." + infrav1.GroupVersion.Group,
	}
	return m
}

// join does to a Machine what Cluster API does once its Node is there.
func (m machine) join() {
	m.core.Spec.ProviderID, m.core.Spec.FailureDomain = m.aws.Spec.ProviderID, m.aws.Status.FailureDomain
	m.core.Status.NodeRef.Name, m.core.Status.Addresses = m.aws.Status.Addresses[0].Address, slices.Clone(m.aws.Status.Addresses)
}

func (m machine) bootstrapSecret() *corev1.Secret {
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: m.core.Namespace, Name: m.core.Name},
		Data:       map[string][]byte{"format": []byte("cloud-config"), "value": []byte("#cloud-config\nruncmd: [kubeadm init]\n")},
	}
}

func (c *cluster) objects() []client.Object {
	all := []client.Object{c.core, c.aws}
	for _, m := range c.machines {
		all = append(all, m.core, m.aws)
	}
	return all
}

// trueConditions stand for those that Cluster API writes, which the manager has to decode.
func trueConditions(names ...string) []metav1.Condition {
	return lists.Map(names, func(name string) metav1.Condition {
		return metav1.Condition{Type: name, Status: metav1.ConditionTrue, Reason: name, LastTransitionTime: metav1.Now()}
	})
}

func reference(kind, name string) clusterv1.ContractVersionedObjectReference {
	return clusterv1.ContractVersionedObjectReference{APIGroup: infrav1.GroupVersion.Group, Kind: kind, Name: name}
}

func ownedBy(owner client.Object, kind string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace: owner.GetNamespace(), Name: owner.GetName(), UID: uuid.NewUUID(),
		OwnerReferences: []metav1.OwnerReference{{APIVersion: clusterv1.GroupVersion.String(), Kind: kind, Name: owner.GetName(), UID: owner.GetUID()}},
	}
}
