package main

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/sandbox"
)

// images are what the templates' lookups need to find for the manifest's Kubernetes versions.
func (m *manifest) images() []fakeaws.Image {
	var images []fakeaws.Image
	for _, object := range m.machines {
		for _, path := range [][]string{{"spec", "version"}, {"spec", "template", "spec", "version"}} {
			version, found, _ := unstructured.NestedString(object.Object, path...)
			if found {
				images = append(images, sandbox.Images(version)...)
			}
		}
	}
	return images
}
