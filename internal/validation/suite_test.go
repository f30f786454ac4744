package validation

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/yaml"

	infrav1 "example.com/ballast/v3/api/v1beta2"
)

func TestValidation(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Validation")
}

const (
	lbPath        = "spec.controlPlaneLoadBalancer."
	nodeRulePath  = "spec.network.additionalNodeIngressRules[0]."
	publicSubnet  = `{id: pub, cidrBlock: 10.0.0.0/24, availabilityZone: us-east-1a, isPublic: true}`
	privateSubnet = `{id: priv, cidrBlock: 10.0.1.0/24, availabilityZone: us-east-1a}`
)

// cluster reads the fields of a spec, as flow-style YAML, over a spec that is in us-east-1.
func cluster(fields string) *infrav1.AWSCluster {
	GinkgoHelper()
	c := &infrav1.AWSCluster{Spec: infrav1.AWSClusterSpec{Region: "us-east-1"}}
	Expect(yaml.UnmarshalStrict([]byte("{"+fields+"}"), &c.Spec)).To(Succeed())
	return c
}

func external(fields string) *infrav1.AWSCluster {
	c := cluster(fields)
	c.Annotations = map[string]string{clusterv1.ManagedByAnnotation: ""}
	return c
}

func lb(fields string) string       { return "controlPlaneLoadBalancer: {" + fields + "}" }
func listener(fields string) string { return lb("additionalListeners: [{" + fields + "}]") }
func vpc(fields string) string      { return "network: {vpc: {" + fields + "}}" }
func nodeRule(fields string) string {
	return "network: {additionalNodeIngressRules: [{" + fields + "}]}"
}
func httpsRule(fields string) string {
	return nodeRule("protocol: tcp, fromPort: 443, toPort: 443, " + fields)
}

// thirdSubnet is a layout for a new VPC with one more subnet.
func thirdSubnet(fields string) string {
	return "network: {subnets: [" + publicSubnet + ", " + privateSubnet + ", {" + fields + "}]}"
}

// existingSubnet is a VPC that has an ID, with one subnet.
func existingSubnet(fields string) string {
	return "network: {vpc: {id: vpc-1}, subnets: [{" + fields + "}]}"
}

// admit runs defaulting and validation in the API server's order. stored is nil for a create.
func admit(stored, incoming *infrav1.AWSCluster) ([]string, error) {
	if err := Cluster.Default(stored, incoming); err != nil {
		return nil, err
	}
	if stored == nil {
		return Cluster.ValidateCreate(incoming)
	}
	return Cluster.ValidateUpdate(stored, incoming, false)
}

func refusalOf(stored, incoming *infrav1.AWSCluster) error {
	_, err := admit(stored, incoming)
	return err
}

// expectOnly asserts that err refuses one field, and gives the advice.
func expectOnly(err error, path, advice string) {
	GinkgoHelper()
	Expect(err).To(MatchError(apierrors.IsInvalid, "IsInvalid"))
	causes := err.(*apierrors.StatusError).ErrStatus.Details.Causes //nolint:errorlint // never wrapped
	Expect(causes).To(ConsistOf(And(HaveField("Field", path), HaveField("Message", ContainSubstring(advice)))))
}
