// Command apicheck records what a release offers to its users, and fails if a later tree breaks any of it.
// docs/compatibility.md lists the rules. Use it through `make verify-api` and `make record-api`.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
)

const usage = `usage: apicheck record|verify TREE BASELINE PROBE

TREE is a source tree with bin/manager and bin/ballast built, BASELINE is the
folder that describes the release, and PROBE is hack/runtimeapi/main.go.`

// The files in the baseline's folder.
const (
	goAPIFile      = "go-api.gz"
	itemsFile      = "items.jsonl"
	exceptionsFile = "exceptions.yaml"
)

// api is all that a tree offers.
type api struct {
	// exportData describes the exported Go API.
	exportData []byte
	items      []item
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 5 {
		log.Fatal(usage)
	}
	command := map[string]func(api, string) error{"record": record, "verify": verify}[os.Args[1]]
	if command == nil {
		log.Fatal(usage)
	}
	current, err := readTree(os.Args[2], os.Args[4])
	if err == nil {
		err = command(current, os.Args[3])
	}
	if err != nil {
		log.Fatal(err)
	}
}

func readTree(tree, probe string) (api, error) {
	exportData, goErr := exportGoAPI(tree)
	crds, crdErr := crdItems(filepath.Join(tree, "config", "crd", "bases"))
	manager, managerErr := commandItems(helpOf(filepath.Join(tree, "bin", "manager")), "manager")
	tool, toolErr := commandItems(helpOf(filepath.Join(tree, "bin", "ballast")), "ballast")
	runtime, runtimeErr := runtimeItems(tree, probe)
	return api{exportData, slices.Concat(manager, tool, runtime, crds)}, errors.Join(goErr, crdErr, managerErr, toolErr, runtimeErr)
}

func verify(current api, baseline string) error {
	released, err := readBaseline(baseline)
	if err != nil {
		return err
	}
	exceptions, err := readExceptions(filepath.Join(baseline, exceptionsFile))
	if err != nil {
		return err
	}
	changes, err := compareGoAPI(released.exportData, current.exportData)
	if err != nil {
		return err
	}
	changes = append(changes, compareItems(released.items, current.items)...)
	if err := applyExceptions(changes, exceptions); err != nil {
		return fmt.Errorf("%w\n\nthis tree is not compatible with the release: see docs/compatibility.md", err)
	}
	log.Print("The Go API, CRDs, flags, feature gates, commands and metrics are compatible with the release.")
	return nil
}
