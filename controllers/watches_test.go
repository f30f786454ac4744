package controllers_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/event"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/controllers"
)

var _ = Describe("An AWSMachine's own watch", func() {
	It("fires when the MachineSet's owner reference is swapped for the Machine's", func() {
		ownedBy := func(kind string) *infrav1.AWSMachine {
			return &infrav1.AWSMachine{ObjectMeta: metav1.ObjectMeta{OwnerReferences: []metav1.OwnerReference{{Kind: kind, Name: "workers"}}}}
		}
		Expect(controllers.WhenEdited().Update(event.UpdateEvent{ObjectOld: ownedBy("MachineSet"), ObjectNew: ownedBy("Machine")})).To(BeTrue())
		Expect(controllers.WhenEdited().Update(event.UpdateEvent{ObjectOld: ownedBy("Machine"), ObjectNew: ownedBy("Machine")})).To(BeFalse())
	})
})
