package assets

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// EnsurePrometheus returns the path of Prometheus: BALLAST_PROMETHEUS if that is set, or else conda-forge's, in the user's cache.
func EnsurePrometheus(ctx context.Context, progress io.Writer) (string, error) {
	const version = "2.34.0"
	return condaCommand{
		command: "prometheus", requirement: "prometheus=" + version, cacheName: "prometheus-" + version, variable: "BALLAST_PROMETHEUS",
	}.ensure(ctx, progress)
}

// EnsurePromtool returns the path of promtool: BALLAST_PROMTOOL if that is set, the PATH's, or else that of Debian's or
// Ubuntu's package, unpacked in the user's cache. conda-forge's Prometheus lacks it.
func EnsurePromtool(ctx context.Context, progress io.Writer) (string, error) {
	named := os.Getenv("BALLAST_PROMTOOL")
	if path, err := exec.LookPath(cmp.Or(named, "promtool")); err == nil || named != "" {
		return path, err
	}
	userCache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("finding the cache folder: %w", err)
	}
	path := filepath.Join(userCache, "ballast", "promtool-"+runtime.GOOS+"-"+runtime.GOARCH, "promtool")
	if _, err := exec.LookPath(path); err == nil {
		return path, nil
	}
	_, _ = fmt.Fprintln(progress, "Fetching promtool with apt-get (once)")
	if output, err := exec.CommandContext(ctx, "sh", "-ec", unpackPromtool, "sh", filepath.Dir(path)).CombinedOutput(); err != nil {
		return "", errors.Join(errors.New("cannot fetch promtool: put it on the PATH, or set BALLAST_PROMTOOL"), fmt.Errorf("%w: %s", err, output))
	}
	return path, nil
}

// unpackPromtool has package lists of its own, so it needs no root and changes nothing in the system. Older releases have
// promtool in the package prometheus. The move comes last, so an interrupted fetch is never taken for a finished one.
const unpackPromtool = `
mkdir -p "$1"
work=$(mktemp -d "$1/fetch.XXXXXX")
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir -p lists/partial
get() { apt-get -qq -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work" "$@"; }
get update
get download promtool || get download prometheus
dpkg-deb --extract ./*.deb .
mv usr/bin/promtool "$1"
`
