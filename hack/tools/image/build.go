package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// build writes an index with one image for each architecture, and their SBOMs.
func build(ctx context.Context, r release, architectures []string, to folder, out io.Writer) error {
	architectures = slices.Compact(slices.Sorted(slices.Values(architectures)))
	if len(architectures) == 0 || slices.ContainsFunc(architectures, func(a string) bool { return a != "amd64" && a != "arm64" }) {
		return fmt.Errorf("ARCHITECTURES is %q: write amd64, arm64 or both", architectures)
	}
	// After a failure, there must be no older image to push.
	if err := to.clear(); err != nil {
		return err
	}
	index := mutate.Annotations(empty.Index, r.labels()).(v1.ImageIndex)
	for _, architecture := range architectures {
		say(out, "Building the manager for linux/%s (minutes the first time)", architecture)
		platform := v1.Platform{OS: "linux", Architecture: architecture}
		manager, err := compile(ctx, r, platform)
		if err != nil {
			return err
		}
		sbom, err := describe(r, platform, manager)
		if err != nil {
			return fmt.Errorf("making the SBOM: %w", err)
		}
		image, err := assemble(r, platform, manager, sbom)
		if err != nil {
			return err
		}
		if err := os.WriteFile(to.sbom(architecture), sbom, 0o644); err != nil {
			return err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: &platform}})
	}
	digest, err := to.write(index, r.version)
	if err == nil {
		say(out, "Wrote %s, with the digest %s", to.layout(), digest)
	}
	return err
}

// compile returns the manager, which is the same wherever the source lies and whatever the user has set for Go.
func compile(ctx context.Context, r release, platform v1.Platform) ([]byte, error) {
	dir, err := os.MkdirTemp("", "ballast-image-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "manager")
	cmd := exec.CommandContext(ctx, "go", "build", "-trimpath", "-buildvcs=false", "-o", path,
		"-ldflags=-s -w -X example.com/ballast/v3/internal/version.stamped="+r.version, ".")
	// An empty GOFLAGS would not override `go env -w`.
	cmd.Env = append(os.Environ(), "GOOS="+platform.OS, "GOARCH="+platform.Architecture,
		"CGO_ENABLED=0", "GOAMD64=v1", "GOARM64=v8.0", "GOFLAGS=-mod=readonly", "GOWORK=off")
	if output, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("go build: %w\n%s", err, output)
	}
	return os.ReadFile(path)
}

func assemble(r release, platform v1.Platform, manager, sbom []byte) (v1.Image, error) {
	licenseText, err := os.ReadFile("LICENSE")
	if err != nil {
		return nil, err
	}
	image := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	image, err = mutate.ConfigFile(image, &v1.ConfigFile{
		OS: platform.OS, Architecture: platform.Architecture, Created: v1.Time{Time: r.created}, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{
			Entrypoint: []string{"/manager"}, WorkingDir: "/", Labels: r.labels(),
			User: fmt.Sprintf("%d:%[1]d", nonRoot), // a number, so that the kubelet can verify runAsNonRoot
		},
	})
	if err != nil {
		return nil, err
	}
	layer, err := newLayer(files(manager, sbom, licenseText), r.created)
	if err != nil {
		return nil, err
	}
	image, err = mutate.Append(image, mutate.Addendum{Layer: layer, History: v1.History{Created: v1.Time{Time: r.created}, CreatedBy: "make image"}})
	if err != nil {
		return nil, err
	}
	return mutate.Annotations(image, r.labels()).(v1.Image), nil
}
