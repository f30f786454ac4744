package paths_test

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	expv1 "example.com/ballast/v3/exp/api/v1beta2"
	"example.com/ballast/v3/test/account"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/world"
)

var (
	variable  = regexp.MustCompile(`\$\{(\w+)(:?[=-]([^}]*))?\}`)
	separator = regexp.MustCompile(`(?m)^---$`)
	// networkField matches the fields that decide paths. Prometheus has a scheme too, with other values.
	networkField = regexp.MustCompile(`(?i)\b(network|vpc|subnets?|publicIP|networkInterfaces|additionalListeners|preserveClientIP|` +
		`targetGroupARNs|controlPlaneDNS|\w*(LoadBalancer|IngressRules|securityGroup)\w*)[:/\n]|\bscheme(\n|:\W*inter)`)
)

// variables are those of clusterctl that have no default. provide replaces the ids.
var variables = map[string]string{
	"CLUSTER_NAME": "prod", "KUBERNETES_VERSION": "v1.34.3", "CONTROL_PLANE_MACHINE_COUNT": "3", "WORKER_MACHINE_COUNT": "3",
	"AWS_REGION": world.Region, "AWS_CONTROL_PLANE_MACHINE_TYPE": "t3.large", "AWS_NODE_MACHINE_TYPE": "t3.large",
	"AWS_VPC_ID": "vpc-1", "AWS_PUBLIC_SUBNET_ID": "subnet-1", "AWS_PRIVATE_SUBNET_ID": "subnet-2",
	"AWS_HOSTED_ZONE_ID": "Z1", "AWS_CONTROL_PLANE_DNS_NAME": "api.example.test", "AWS_S3_BUCKET_NAME": "cluster-api-provider-aws-prod",
}

func substitute(text string) string {
	return variable.ReplaceAllStringFunc(text, func(use string) string {
		parts := variable.FindStringSubmatch(use)
		if parts[2] == "" {
			Expect(variables).To(HaveKey(parts[1]), "give the variable a value in this test")
		}
		return cmp.Or(variables[parts[1]], parts[3])
	})
}

// layoutOf reads whole objects and parts of their specs. found is false if none of them is about instances or their network.
// Whatever it cannot place must have no field that decides a path.
func layoutOf(text string) (l layout, found bool) {
	GinkgoHelper()
	documents := separator.Split(substitute(text), -1)
	controlPlaneTemplates := controlPlaneTemplatesIn(documents)
	for _, document := range documents {
		object := asObject(document)
		kind, spec := strings.TrimSuffix(object.GetKind(), "Template"), specIn(object)
		var machine infrav1.AWSMachineSpec
		var pool expv1.AWSMachinePoolSpec
		var awsCluster infrav1.AWSClusterSpec
		is := func(wanted string, into any) bool {
			return spec != nil && (kind == wanted || kind == "") && yaml.UnmarshalStrict(spec, into) == nil
		}
		switch {
		case is("AWSCluster", &awsCluster):
			Expect(l.cluster).To(BeZero(), "this test takes one cluster from a source")
			l.cluster = awsCluster
		case is("AWSMachine", &machine):
			if l.workers = append(l.workers, machine); kind == "" || slices.Contains(controlPlaneTemplates, object.GetName()) {
				l.controlPlane = machine
			}
		case is("AWSMachinePool", &pool):
			l.pools = append(l.pools, pool)
		default:
			Expect(kind).NotTo(BeElementOf("AWSCluster", "AWSMachine", "AWSMachinePool"), "the spec cannot be read:\n%s", spec)
			Expect(networkField.FindString(document)).To(BeEmpty(), "this test cannot place a field in:\n%s", document)
			continue
		}
		found = true
	}
	return l, found
}

// asObject is empty for a list.
func asObject(document string) *unstructured.Unstructured {
	GinkgoHelper()
	var content any
	Expect(yaml.Unmarshal([]byte(document), &content)).To(Succeed())
	fields, _ := content.(map[string]any)
	return &unstructured.Unstructured{Object: fields}
}

// specIn takes a part without a spec to be fields of one.
func specIn(object *unstructured.Unstructured) []byte {
	for _, path := range [][]string{{"spec", "template", "spec"}, {"spec"}, {}} {
		if spec, _, _ := unstructured.NestedFieldNoCopy(object.Object, path...); spec != nil && len(object.Object) > 0 {
			return account.Must(yaml.Marshal(spec))
		}
	}
	return nil
}

func controlPlaneTemplatesIn(documents []string) (names []string) {
	for _, document := range documents {
		for _, path := range []string{"spec.machineTemplate.spec.infrastructureRef.name", "spec.controlPlane.machineInfrastructure.templateRef.name"} {
			if name, ok, _ := unstructured.NestedString(asObject(document).Object, strings.Split(path, ".")...); ok {
				names = append(names, name)
			}
		}
	}
	return names
}

// provide makes what a spec expects its user to have, and puts the real ids in.
func provide(spec *infrav1.AWSClusterSpec) {
	spec.Region = world.Region
	w.AWS.OptIn(fakeaws.LocalZone, fakeaws.WavelengthZone)
	if pool := spec.Network.VPC.IPAMPool; pool != nil {
		w.AWS.AddIPAMPool(pool.Name, "10.0.0.0/8")
	}
	if pool := spec.Network.VPC.ElasticIPPool; pool != nil {
		pool.PublicIPv4Pool = w.AWS.AddPublicIPv4Pool(16)
	}
	if spec.Network.VPC.ID != "" {
		vpc := newVPC()
		spec.Network.VPC.ID = vpc.ID
		for i := range spec.Network.Subnets {
			spec.Network.Subnets[i].ID = vpc.Spec().Network.Subnets[i].ID
		}
	}
	for _, lb := range []*infrav1.LoadBalancerSpec{spec.ControlPlaneLoadBalancer, spec.SecondaryControlPlaneLoadBalancer} {
		for i := 0; lb != nil && i < len(lb.FixedAddresses); i++ {
			if lb.FixedAddresses[i].AllocationID != "" {
				lb.FixedAddresses[i].AllocationID = user.NewAddress()
			}
		}
	}
	if name := spec.ControlPlaneDNS; name != nil {
		_, domain, _ := strings.Cut(name.Name, ".")
		name.HostedZoneID = w.AWS.CreateHostedZone(fakeaws.DefaultAccount, domain, false)
		if name.IdentityRef != nil {
			role := &infrav1.AWSClusterRoleIdentity{ObjectMeta: metav1.ObjectMeta{Name: name.IdentityRef.Name}}
			role.Spec.RoleARN, role.Spec.AllowedNamespaces = "arn:aws:iam::"+fakeaws.DefaultAccount+":role/dns", &infrav1.AllowedNamespaces{}
			role.Spec.SourceIdentityRef = &infrav1.IdentityReference{Kind: "AWSClusterControllerIdentity", Name: "default"}
			w.Create(role)
		}
	}
}
