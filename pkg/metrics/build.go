package metrics

import (
	"runtime"

	"example.com/ballast/v3/internal/version"
)

func init() {
	gauge("build_info", "Always 1. The labels say which build the manager is.", "version", "go_version").
		WithLabelValues(version.String(), runtime.Version()).Set(1)
}
