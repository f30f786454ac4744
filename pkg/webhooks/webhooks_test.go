package webhooks

import (
	"encoding/json"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/validation"
)

func TestWebhooks(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Webhooks")
}

var _ = Describe("an unreadable value", func() {
	const (
		head = `{"apiVersion": "infrastructure.cluster.x-k8s.io/v1beta2", "kind": "AWSMachine", "spec": {"instanceType": "t3.large", "rootVolume": {"size": `
		bad  = head + `9000000000}}}`
		good = head + `90}}}`
	)
	update := func(ctx SpecContext, stored, incoming string) admission.Response {
		scheme := runtime.NewScheme()
		Expect(infrav1.AddToScheme(scheme)).To(Succeed())
		return defaultingWebhook(scheme, validation.Machine).Handler.Handle(ctx, admission.Request{AdmissionRequest: admissionv1.AdmissionRequest{
			OldObject: runtime.RawExtension{Raw: []byte(stored)}, Object: runtime.RawExtension{Raw: []byte(incoming)},
		}})
	}

	It("is refused by name when it is new", func(ctx SpecContext) {
		response := update(ctx, "", bad)
		Expect(response.Allowed).To(BeFalse())
		Expect(response.Result.Message).To(ContainSubstring("spec.rootVolume.size: Invalid value: cannot be read"))
	})

	It("may stay as it is stored, or be corrected though its field is immutable", func(ctx SpecContext) {
		response := update(ctx, bad, bad)
		Expect(response.Allowed).To(BeTrue())
		Expect(response.Patches).NotTo(ContainElement(HaveField("Path", ContainSubstring("size"))))
		var stored, corrected infrav1.AWSMachine
		Expect(json.Unmarshal([]byte(bad), &stored)).To(Succeed())
		Expect(json.Unmarshal([]byte(good), &corrected)).To(Succeed())
		Expect(validator[*infrav1.AWSMachine]{validation.Machine}.ValidateUpdate(ctx, &stored, &stored)).Error().NotTo(HaveOccurred())
		Expect(validator[*infrav1.AWSMachine]{validation.Machine}.ValidateUpdate(ctx, &stored, &corrected)).Error().NotTo(HaveOccurred())
	})
})
