package assets

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// fetch tries each source in turn and returns the folder that the first good one filled.
func fetch(ctx context.Context, cache string, progress io.Writer) (string, error) {
	const announcement = "Fetching kube-apiserver, etcd and kubectl from %s (once)\n"
	var failures []error
	for _, installer := range []string{"micromamba", "mamba", "conda"} {
		if _, err := exec.LookPath(installer); err != nil {
			continue
		}
		_, _ = fmt.Fprintf(progress, announcement, "conda-forge with "+installer)
		dir, err := fromConda(ctx, installer, filepath.Join(cache, "conda"))
		if err == nil {
			return dir, nil
		}
		if ctx.Err() != nil {
			return "", ctx.Err()
		}
		failures = append(failures, fmt.Errorf("%s: %w", installer, err))
	}
	_, _ = fmt.Fprintf(progress, announcement, "envtest's releases")
	dir, err := fromEnvtest(filepath.Join(cache, "envtest"))
	if err == nil {
		return dir, nil
	}
	failures = append(failures, fmt.Errorf("envtest: %w", err))
	return "", fmt.Errorf("cannot fetch kube-apiserver, etcd and kubectl; install micromamba, "+
		"or set KUBEBUILDER_ASSETS to a folder that contains them:\n%w", errors.Join(failures...))
}

func fromConda(ctx context.Context, installer, prefix string) (string, error) {
	if err := os.RemoveAll(prefix); err != nil {
		return "", err
	}
	output, err := exec.CommandContext(ctx, installer, "create", "--yes", "--quiet", "--prefix", prefix,
		"--override-channels", "--channel", "conda-forge",
		"kubernetes-server="+condaVersion, "kubernetes-client="+condaVersion, "etcd").CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	dir := filepath.Join(prefix, "bin")
	return dir, checkPrograms(dir)
}

// fromEnvtest starts and stops a control plane, because envtest offers its download in no other way.
func fromEnvtest(dir string) (string, error) {
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	env := &envtest.Environment{
		UseExistingCluster:          new(false),
		DownloadBinaryAssets:        true,
		DownloadBinaryAssetsVersion: envtestVersion,
		BinaryAssetsDirectory:       dir,
	}
	if _, err := env.Start(); err != nil {
		return "", err
	}
	return filepath.Dir(env.ControlPlane.KubectlPath), env.Stop()
}
