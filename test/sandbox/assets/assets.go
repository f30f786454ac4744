// Package assets finds or fetches the Kubernetes programs that the tests and the sandbox run.
package assets

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"
)

const (
	condaVersion   = "1.34.3"
	envtestVersion = "1.34.1"
)

var programs = []string{"kube-apiserver", "etcd", "kubectl"}

// Ensure returns a folder that contains kube-apiserver, etcd and kubectl: KUBEBUILDER_ASSETS if that is set, or else one
// in the user's cache, filled on first use. Several processes may call it at once.
func Ensure(ctx context.Context, progress io.Writer) (string, error) {
	if dir := os.Getenv("KUBEBUILDER_ASSETS"); dir != "" {
		if err := checkPrograms(dir); err != nil {
			return "", fmt.Errorf("KUBEBUILDER_ASSETS is incomplete (unset it to have the programs fetched): %w", err)
		}
		return filepath.Abs(dir)
	}
	userCache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("finding the cache folder: %w", err)
	}
	cache := filepath.Join(userCache, "ballast", fmt.Sprintf("kubernetes-%s-%s-%s", condaVersion, runtime.GOOS, runtime.GOARCH))
	if err := os.MkdirAll(cache, 0o755); err != nil {
		return "", fmt.Errorf("making the cache folder: %w", err)
	}
	unlock, err := lock(ctx, filepath.Join(cache, "lock"))
	if err != nil {
		return "", err
	}
	defer unlock()

	// The link is made last, so an interrupted fetch is never taken for a finished one.
	link := filepath.Join(cache, "bin")
	if checkPrograms(link) == nil {
		return link, nil
	}
	dir, err := fetch(ctx, cache, progress)
	if err != nil {
		return "", err
	}
	if err := os.RemoveAll(link); err != nil {
		return "", err
	}
	return link, os.Symlink(dir, link)
}

func checkPrograms(dir string) error {
	for _, name := range programs {
		if _, err := exec.LookPath(dir + string(filepath.Separator) + name); err != nil {
			return err
		}
	}
	return nil
}

// lock takes a file lock, which the system releases if this process dies.
func lock(ctx context.Context, path string) (unlock func(), err error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o644)
	if err != nil {
		return nil, err
	}
	unlock = func() { _ = file.Close() }
	for {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return unlock, nil
		}
		if errors.Is(err, syscall.EWOULDBLOCK) {
			err = ctx.Err()
		}
		if err != nil {
			unlock()
			return nil, fmt.Errorf("locking %s: %w", path, err)
		}
		time.Sleep(200 * time.Millisecond)
	}
}
