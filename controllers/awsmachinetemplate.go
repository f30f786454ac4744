package controllers

import (
	"context"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/reconciler"
	"example.com/ballast/v3/pkg/instance"
	"example.com/ballast/v3/pkg/kube"
	"example.com/ballast/v3/pkg/plan"
)

// +kubebuilder:rbac:groups=infrastructure.cluster.x-k8s.io,resources=awsmachinetemplates,verbs=get;list;watch
// +kubebuilder:rbac:groups=infrastructure.cluster.x-k8s.io,resources=awsmachinetemplates/status,verbs=update

const capacityPart plan.Part = infrav1.ReadyCondition

// Templates reports what each AWSMachineTemplate's nodes would offer, so that an autoscaler can scale from zero.
// A template's spec never changes, so AWS is asked once.
func Templates(shared Shared) *Loop {
	itsTemplates := func(ctx context.Context, object client.Object) []ctrl.Request {
		return reconciler.InSameCluster(ctx, shared.Store, object, &infrav1.AWSMachineTemplateList{})
	}
	watches := append([]reconciler.Watch{reconciler.Self(&infrav1.AWSMachineTemplate{})}, reconciler.OnClusterInfrastructure(itsTemplates)...)
	return reconciler.NewLoop("awsmachinetemplate", shared, func(s Shared) reconciler.Reconciler { return &templateReconciler{s} }, watches...)
}

type templateReconciler struct{ Shared }

// Reconcile leaves alone a template that belongs to no Cluster, such as a ClusterClass's, since it has no region.
func (r *templateReconciler) Reconcile(ctx context.Context, key client.ObjectKey) (reconciler.Outcome, error) {
	template, err := reconciler.Get[*infrav1.AWSMachineTemplate](ctx, r.Store, key)
	if template == nil || !r.Watches(template) || reconciler.ClusterNameOf(template) == "" || len(template.Status.Capacity) > 0 && template.Status.NodeInfo.Architecture != "" {
		return reconciler.Outcome{}, err
	}
	owner, awsCluster, err := reconciler.ClusterObjects(ctx, r.Store, reconciler.ClusterKeyOf(template))
	if err != nil {
		return reconciler.Outcome{}, err
	}

	before, report := template.DeepCopy(), &plan.Report{}
	if !kube.SetPaused(template, owner) {
		r.readCapacity(ctx, template, awsCluster, report)
		r.SetConditions(ctx, template, report)
	}
	return r.Commit(ctx, before, template, report)
}

func (r *templateReconciler) readCapacity(ctx context.Context, template *infrav1.AWSMachineTemplate, awsCluster *infrav1.AWSCluster, report *plan.Report) {
	report.Cover(capacityPart)
	if lost := template.Unreadable.Spec; lost != "" {
		report.Block(capacityPart, infrav1.InvalidSpecReason, lost+" cannot be read (malformed, or out of range): replace the template")
	} else if awsCluster == nil {
		report.Depend(capacityPart, "the cluster's AWSCluster, which has the region")
	} else if aws := r.ConnectPart(ctx, awsCluster, report, capacityPart); aws != nil {
		capacity, node, err := instance.Capacity(ctx, aws.Reader, &template.Spec.Template.Spec)
		if err != nil {
			report.Fail(capacityPart, err)
			return
		}
		template.Status.Capacity, template.Status.NodeInfo = capacity, node
	}
}
