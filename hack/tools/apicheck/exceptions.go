package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

// exception allows one corrected default.
type exception struct {
	// Change is the line that the check prints without the exception.
	Change string `json:"change"`
	Reason string `json:"reason"`
}

func readExceptions(path string) (exceptions []exception, err error) {
	text, err := os.ReadFile(path)
	if err == nil {
		err = yaml.UnmarshalStrict(text, &exceptions)
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", exceptionsFile, err)
	}
	return exceptions, nil
}

// applyExceptions returns an error for each change that is not allowed, and for each exception that is not valid.
func applyExceptions(changes []change, exceptions []exception) error {
	var errs []error
	for _, e := range exceptions {
		i := slices.Index(changes, change{message: e.Change, ofDefault: true})
		switch {
		case strings.TrimSpace(e.Reason) == "":
			errs = append(errs, fmt.Errorf("%s: %q has no reason", exceptionsFile, e.Change))
		case i < 0:
			errs = append(errs, fmt.Errorf("%s: %q matches no changed default", exceptionsFile, e.Change))
		default:
			changes = slices.Delete(changes, i, i+1)
		}
	}
	for _, c := range changes {
		errs = append(errs, errors.New(c.message))
	}
	return errors.Join(errs...)
}
