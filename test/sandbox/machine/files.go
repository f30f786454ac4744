package machine

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/vincent-petithory/dataurl"
	"sigs.k8s.io/yaml"
)

// filesIn returns the files that a cloud-config or an Ignition configuration writes, by path. Its errors leave out the
// parsers' own, which may quote a key.
func filesIn(bootstrapData []byte) (map[string]string, error) {
	var ignition ignitionConfig
	if json.Unmarshal(bootstrapData, &ignition) == nil && ignition.Ignition.Version != "" {
		return ignition.files()
	}
	var cloudConfig struct {
		Files []struct{ Path, Content string } `json:"write_files"`
	}
	if yaml.Unmarshal(bootstrapData, &cloudConfig) != nil {
		return nil, errors.New("it is neither a cloud-config nor an Ignition configuration")
	}
	files := map[string]string{}
	for _, file := range cloudConfig.Files {
		files[file.Path] = file.Content
	}
	return files, nil
}

// ignitionConfig is the part that versions 2 and 3 have in common.
type ignitionConfig struct {
	Ignition struct{ Version string }
	Storage  struct {
		Files []struct {
			Path     string
			Contents struct{ Source, Compression string }
		}
	}
}

func (c ignitionConfig) files() (map[string]string, error) {
	files := map[string]string{}
	for _, file := range c.Storage.Files {
		// Nothing is downloaded or unpacked. Cluster API writes all that kubeadm needs in place.
		if file.Contents.Compression != "" || !strings.HasPrefix(file.Contents.Source, "data:") {
			continue
		}
		contents, err := dataurl.DecodeString(file.Contents.Source)
		if err != nil {
			return nil, fmt.Errorf("the source of %s is not a valid data URL", file.Path)
		}
		files[file.Path] = string(contents.Data)
	}
	return files, nil
}
