package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// runtimeItems returns the feature gates and the metrics, from a program that is compiled against the tree's packages.
func runtimeItems(tree, probe string) (items []item, err error) {
	if probe, err = filepath.Abs(probe); err != nil {
		return nil, err
	}
	cmd := exec.Command("go", "run", probe)
	cmd.Dir, cmd.Stderr = tree, os.Stderr
	text, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(text, &items)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", cmd, err)
	}
	return items, nil
}
