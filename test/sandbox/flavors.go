package sandbox

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"example.com/ballast/v3/test/fakeaws"
)

const (
	// PublicZone is the hosted zone in which the flavor dns gets its name.
	PublicZone = "example.test"

	flavorRelease, flavorKubernetes = "v3.0.0-sandbox", "v1.34.3"
)

// Flavors are the cluster templates of this tree's release, with all that they expect to find in AWS.
type Flavors struct {
	// Names are what --flavor takes. The default template's is empty.
	Names []string
	// Variables are the NAME=value pairs that GenerateCommand needs.
	Variables []string
	// PublicZoneID is the id of PublicZone.
	PublicZoneID string

	management *Cluster
}

// OfferFlavors writes a release under Dir, and gives the fake account images, a VPC and a hosted zone.
func (s *Sandbox) OfferFlavors(ctx context.Context) (Flavors, error) {
	release := &Clusterctl{Release: filepath.Join(s.Dir, "release"), Version: flavorRelease}
	if err := release.BuildRelease(ctx); err != nil {
		return Flavors{}, err
	}
	names, err := release.Flavors()
	if err != nil {
		return Flavors{}, err
	}
	vpc, err := buildVPC(ctx, ec2.NewFromConfig(s.AWS.UserConfig(fakeaws.DefaultRegion)))
	if err != nil {
		return Flavors{}, fmt.Errorf("building a VPC for the flavor existing-vpc: %w", err)
	}
	for _, image := range Images(flavorKubernetes) {
		s.AWS.AddImage(image)
	}
	zone := s.AWS.CreateHostedZone(fakeaws.DefaultAccount, PublicZone, false)
	return Flavors{Names: names, PublicZoneID: zone, management: s.Management, Variables: []string{
		"BALLAST_RELEASE=" + release.Release, "CLUSTERCTL_DISABLE_VERSIONCHECK=true",
		"KUBERNETES_VERSION=" + flavorKubernetes, "CONTROL_PLANE_MACHINE_COUNT=1", "WORKER_MACHINE_COUNT=1",
		"AWS_CONTROL_PLANE_MACHINE_TYPE=t3.large", "AWS_NODE_MACHINE_TYPE=t3.large",
		"AWS_VPC_ID=" + vpc.id, "AWS_PUBLIC_SUBNET_ID=" + vpc.public, "AWS_PRIVATE_SUBNET_ID=" + vpc.private,
		"AWS_HOSTED_ZONE_ID=" + zone, "AWS_CONTROL_PLANE_DNS_NAME=api." + PublicZone,
		"AWS_S3_BUCKET_NAME=cluster-api-provider-aws-sandbox",
	}}, nil
}

// GenerateCommand is the shell command that prints a cluster of a flavor.
func GenerateCommand(name, flavor string) string {
	return fmt.Sprintf(`clusterctl generate cluster %s --config "$BALLAST_RELEASE/clusterctl.yaml" --infrastructure aws:%s --flavor=%s`, name, flavorRelease, flavor)
}

// Apply runs GenerateCommand as a user would, and applies the result in the default namespace.
func (f Flavors) Apply(ctx context.Context, name, flavor string) error {
	clusterctl, err := f.management.sandbox.built("clusterctl")
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, "sh", "-c", GenerateCommand(name, flavor))
	cmd.Env = append([]string{"PATH=" + filepath.Dir(clusterctl)}, f.Variables...)
	manifest, err := f.management.output(cmd)
	if err == nil {
		_, err = f.management.Kubectl(ctx, manifest, "apply", "--filename=-")
	}
	return err
}

// Images are what the templates' lookups find for a version of Kubernetes.
func Images(version string) (images []fakeaws.Image) {
	for _, system := range []string{"ubuntu-24.04", "flatcar-stable"} {
		name := "capa-ami-" + system + "-v" + strings.TrimPrefix(version, "v")
		images = append(images, fakeaws.Image{Name: name + "-amd64"}, fakeaws.Image{Name: name + "-arm64", Architecture: ec2types.ArchitectureValuesArm64})
	}
	return images
}
