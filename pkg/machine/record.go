package machine

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/ballast/v3/internal/annotation"
	"example.com/ballast/v3/pkg/instance"
	"example.com/ballast/v3/pkg/naming"
)

// Record is what has to be remembered about a machine and has no place in its spec.
type Record struct {
	Launch instance.Launch
	// Tags and Groups are the user's that Ballast may have put on the instance, and so may take off.
	Tags   naming.Tags
	Groups []string
}

func recordOf(awsMachine metav1.Object) Record {
	return Record{Launch: annotation.Launch.Get(awsMachine), Tags: annotation.AppliedTags.Get(awsMachine), Groups: annotation.AppliedSecurityGroups.Get(awsMachine)}
}

// StoreIn sets the AWSMachine's annotations.
func (r Record) StoreIn(awsMachine metav1.Object) {
	annotation.Launch.Set(awsMachine, r.Launch)
	annotation.AppliedTags.Set(awsMachine, r.Tags)
	annotation.AppliedSecurityGroups.Set(awsMachine, r.Groups)
}

// Intent returns the record that has to be stored before a reconcile: all that it may apply, on top of the earlier.
func (d Desired) Intent() Record {
	record := Record{Launch: d.Instance.Launch, Tags: d.Instance.AppliedTags.With(d.UserTags), Groups: slices.Clone(d.Instance.AppliedGroups)}
	for _, reference := range d.Instance.Spec.AdditionalSecurityGroups {
		if reference.ID != "" {
			record.Groups = append(record.Groups, reference.ID)
		}
	}
	return record
}
