package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const license = "Apache-2.0"

// release is all that goes into an image besides the source code and Go itself.
type release struct {
	version string
	// source and revision are empty if they are not known.
	source, revision string
	created          time.Time
}

var versionForm = regexp.MustCompile(`^v\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?$`)

func newRelease(ctx context.Context, version, source string) (release, error) {
	if !versionForm.MatchString(version) {
		return release{}, fmt.Errorf("VERSION is %q: write one such as v3.0.0-alpha.1", version)
	}
	revision, epoch := commit(ctx)
	if set := os.Getenv("SOURCE_DATE_EPOCH"); set != "" {
		epoch = set
	}
	seconds, err := strconv.ParseUint(epoch, 10, 33) // as many bits as a tar header has
	if err != nil {
		return release{}, fmt.Errorf("SOURCE_DATE_EPOCH is %q: write the seconds since 1970, or unset it", epoch)
	}
	return release{version: version, source: source, revision: revision, created: time.Unix(int64(seconds), 0).UTC()}, nil
}

// commit returns the checkout's commit and its time. An unpacked archive has neither, even inside another repository.
func commit(ctx context.Context) (revision, epoch string) {
	if _, err := os.Stat(".git"); err != nil {
		return "", "0"
	}
	head, err := exec.CommandContext(ctx, "git", "log", "-1", "--no-show-signature", "--format=%H %ct").Output()
	if err != nil {
		return "", "0"
	}
	revision, epoch, _ = strings.Cut(strings.TrimSpace(string(head)), " ")
	if changes, err := exec.CommandContext(ctx, "git", "status", "--porcelain").Output(); err != nil || len(changes) > 0 {
		revision += "-dirty"
	}
	return revision, epoch
}

func (r release) labels() map[string]string {
	const prefix = "org.opencontainers.image."
	labels := map[string]string{
		prefix + "title":       "Ballast",
		prefix + "description": "A Cluster API infrastructure provider for AWS",
		prefix + "licenses":    license,
		prefix + "version":     r.version,
		prefix + "revision":    r.revision,
		prefix + "source":      r.source,
		prefix + "created":     r.created.Format(time.RFC3339),
	}
	maps.DeleteFunc(labels, func(_, value string) bool { return value == "" })
	return labels
}
