package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// record writes a baseline. Each item gets a line, so that the diff of a new baseline can be reviewed.
func record(current api, baseline string) error {
	var compressed, lines bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	if _, err := writer.Write(current.exportData); err != nil {
		return err
	}
	if err := writer.Close(); err != nil {
		return err
	}
	encoder := json.NewEncoder(&lines)
	for _, item := range current.items {
		if err := encoder.Encode(item); err != nil {
			return err
		}
	}
	return errors.Join(
		os.WriteFile(filepath.Join(baseline, goAPIFile), compressed.Bytes(), 0o644),
		os.WriteFile(filepath.Join(baseline, itemsFile), lines.Bytes(), 0o644),
	)
}

func readBaseline(baseline string) (released api, err error) {
	compressed, err := os.ReadFile(filepath.Join(baseline, goAPIFile))
	if err != nil {
		return api{}, err
	}
	reader, err := gzip.NewReader(bytes.NewReader(compressed))
	if err == nil {
		released.exportData, err = io.ReadAll(reader)
	}
	if err != nil {
		return api{}, fmt.Errorf("reading %s: %w", goAPIFile, err)
	}
	lines, err := os.ReadFile(filepath.Join(baseline, itemsFile))
	if err != nil {
		return api{}, err
	}
	for line := range bytes.Lines(lines) {
		var next item
		if err := json.Unmarshal(line, &next); err != nil {
			return api{}, fmt.Errorf("reading %s: %w", itemsFile, err)
		}
		released.items = append(released.items, next)
	}
	return released, nil
}
