package assets

import (
	"context"
	"io"
)

// EnsureCrane returns the path of crane: BALLAST_CRANE if that is set, or else conda-forge's, in the user's cache.
func EnsureCrane(ctx context.Context, progress io.Writer) (string, error) {
	const version = "0.21.6"
	return condaCommand{command: "crane", requirement: "crane=" + version, cacheName: "crane-" + version, variable: "BALLAST_CRANE"}.ensure(ctx, progress)
}

// EnsureDocker returns the path of Docker's client: BALLAST_DOCKER if that is set, or else conda-forge's, in the user's cache.
func EnsureDocker(ctx context.Context, progress io.Writer) (string, error) {
	const version = "29.5.2"
	return condaCommand{command: "docker", requirement: "docker-cli=" + version, cacheName: "docker-" + version, variable: "BALLAST_DOCKER"}.ensure(ctx, progress)
}
