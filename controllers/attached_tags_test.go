package controllers_test

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/kube"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/world"
)

var _ = Describe("The volumes and the interfaces of a machine and a bastion", func() {
	var (
		w          *world.World
		awsCluster *infrav1.AWSCluster
		m          world.Machine
		instances  []string
	)
	BeforeEach(func() {
		w = world.New()
		owner, added := w.AddCluster("default", "demo", infrav1.AWSClusterSpec{
			AdditionalTags: infrav1.Tags{"old": "a"}, Bastion: infrav1.Bastion{Enabled: true},
		})
		awsCluster, m = added, w.AddWorker(owner, "worker", infrav1.AWSMachineSpec{})
		w.Settle()
		w.Refresh(awsCluster)
		instances = []string{w.InstanceID(m), awsCluster.Status.Bastion.ID}
	})
	attached := func() []fakeaws.Resource {
		return slices.DeleteFunc(w.AWS.Resources(), func(r fakeaws.Resource) bool {
			return r.Kind != "vol" && r.Kind != "eni" || len(r.Tags) == 0
		})
	}
	editByHandThenSpec := func(ctx context.Context) {
		GinkgoHelper()
		Expect(w.EC2.DeleteTags(ctx, &ec2.DeleteTagsInput{Resources: instances, Tags: cloud.EC2Tags(naming.Tags{"old": "a"})})).Error().NotTo(HaveOccurred())
		Expect(w.EC2.CreateTags(ctx, &ec2.CreateTagsInput{Resources: instances, Tags: cloud.EC2Tags(naming.Tags{"new": "b"})})).Error().NotTo(HaveOccurred())
		w.Edit(awsCluster, func() { awsCluster.Spec.AdditionalTags = infrav1.Tags{"new": "b"} })
	}
	expectEdited := func() {
		GinkgoHelper()
		w.Settle()
		Expect(attached()).To(And(HaveLen(4), HaveEach(HaveField("Tags", And(HaveKeyWithValue("new", "b"), Not(HaveKey("old")))))))
		w.AWS.ResetCalls()
		w.ReconcileAll()
		Expect(w.AWS.Writes()).To(BeEmpty())
	}

	It("follow an edit of tags that someone had already made on the instance, and keep others' tags", func(ctx context.Context) {
		theirs := attached()[0].ID
		Expect(w.EC2.CreateTags(ctx, &ec2.CreateTagsInput{Resources: []string{theirs}, Tags: cloud.EC2Tags(naming.Tags{"backup": "daily"})})).Error().NotTo(HaveOccurred())
		editByHandThenSpec(ctx)
		expectEdited()
		Expect(w.AWS.Resources(theirs)[0].Tags).To(HaveKey("backup"))
	})

	It("block nothing else while their tags cannot be read", func(ctx context.Context) {
		w.AWS.Inject(fakeaws.Fault{Service: "ec2", Action: "DescribeTags", Code: "UnauthorizedOperation", Status: 403})
		editByHandThenSpec(ctx)
		w.Run(5)
		for _, object := range []kube.Object{m.AWS, awsCluster} {
			Expect(w.Condition(object, infrav1.TagsReadyCondition)).To(HavePrefix("False UnauthorizedOperation"))
			Expect(w.Condition(object, infrav1.ReadyCondition)).To(HavePrefix("True"))
		}
		w.AWS.ClearFaults()
		w.Restart()
		expectEdited()
	})

	It("lose a tag that left the spec while the instances could not be read", func() {
		w.AWS.Inject(fakeaws.Fault{Action: "DescribeInstances", Code: "UnauthorizedOperation", Status: 403})
		w.Edit(awsCluster, func() { awsCluster.Spec.AdditionalTags = infrav1.Tags{"new": "b"} })
		w.Run(5)
		w.AWS.ClearFaults()
		expectEdited()
	})
})
