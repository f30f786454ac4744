package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
)

// folder holds one version's image, as an OCI layout, and its SBOMs.
type folder string

func (f folder) layout() string { return filepath.Join(string(f), "oci") }

func (f folder) sbom(architecture string) string {
	return filepath.Join(string(f), "manager-linux-"+architecture+".spdx.json")
}

// clear removes only what a build writes.
func (f folder) clear() error {
	return errors.Join(os.RemoveAll(f.layout()), os.RemoveAll(f.sbom("amd64")), os.RemoveAll(f.sbom("arm64")), os.MkdirAll(string(f), 0o755))
}

func (f folder) write(index v1.ImageIndex, version string) (v1.Hash, error) {
	path, err := layout.Write(f.layout(), empty.Index)
	if err != nil {
		return v1.Hash{}, err
	}
	if err := path.AppendIndex(index, layout.WithAnnotations(map[string]string{"org.opencontainers.image.ref.name": version})); err != nil {
		return v1.Hash{}, err
	}
	// The library leaves layers readable only by their owner, and a release is for others too.
	blobs, err := os.ReadDir(filepath.Join(f.layout(), "blobs", "sha256"))
	for _, blob := range blobs {
		err = errors.Join(err, os.Chmod(filepath.Join(f.layout(), "blobs", "sha256", blob.Name()), 0o644))
	}
	if err != nil {
		return v1.Hash{}, err
	}
	return index.Digest()
}

func (f folder) read() (v1.ImageIndex, error) {
	const remedy = "run `make image` first, with the same VERSION and RELEASE_DIR"
	outer, err := layout.ImageIndexFromPath(f.layout())
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, remedy)
	}
	manifest, err := outer.IndexManifest()
	if err != nil || len(manifest.Manifests) != 1 {
		return nil, fmt.Errorf("%s has no finished image: %s", f.layout(), remedy)
	}
	return outer.ImageIndex(manifest.Manifests[0].Digest)
}
