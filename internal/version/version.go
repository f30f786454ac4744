// Package version says which version of Ballast a program is.
package version

import (
	_ "embed"
	"runtime/debug"
	"strings"
)

// stamped is set for a release, with -ldflags "-X example.com/ballast/v3/internal/version.stamped=...".
var stamped string

// ofTree is also the default of the Makefile and the Dockerfile. It is a file, since a clone may have no tags.
//
//go:embed VERSION
var ofTree string

// String returns a release's version, such as v3.0.0. Any other build adds its commit, or else "dev": v3.0.0+1a2b3c4.
func String() string {
	if stamped != "" {
		return stamped
	}
	info, _ := debug.ReadBuildInfo()
	return ofBuild(info)
}

func ofBuild(info *debug.BuildInfo) string {
	if info == nil {
		info = &debug.BuildInfo{}
	}
	if info.Main.Sum != "" { // go install, of a published module
		return info.Main.Version
	}
	build, dirty := "dev", ""
	for _, setting := range info.Settings {
		switch {
		case setting.Key == "vcs.revision":
			build = setting.Value[:min(7, len(setting.Value))]
		case setting.Key == "vcs.modified" && setting.Value == "true":
			dirty = ".dirty"
		}
	}
	return strings.TrimSpace(ofTree) + "+" + build + dirty
}
