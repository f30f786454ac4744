package assets

import (
	"context"
	"io"
)

// EnsureHelm returns the path of Helm: BALLAST_HELM if that is set, or else conda-forge's, in the user's cache.
func EnsureHelm(ctx context.Context, progress io.Writer) (string, error) {
	const version = "4.2.0"
	return condaCommand{command: "helm", requirement: "kubernetes-helm=" + version, cacheName: "helm-" + version, variable: "BALLAST_HELM"}.ensure(ctx, progress)
}
