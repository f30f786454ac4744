#!/usr/bin/env bash
# Builds the programs of a sandbox, and further targets of the Makefile, in the least time.
# It says every ten seconds how far it is.
set -euo pipefail
cd "$(dirname "$0")/.."
[[ $# -ge 2 ]] || { echo "Usage: $0 PACKAGE TARGET..." >&2; exit 2; }
packages=". ./cmd/ballast $1" targets=${*:2}

# Optimising takes a third of the compiler's time, and a sandbox's managers are idle for most of theirs.
export GOFLAGS="${GOFLAGS:-} -v '-gcflags=all=-N -l -dwarf=false' -gcflags=std= '-ldflags=-s -w'"
export CGO_ENABLED=0 GOGC=400 GOMEMLIMIT=2GiB

log=$(mktemp)
show_progress() {
  while sleep 10 3>&-; do
    printf '%6d s  %d modules fetched, %d packages compiled\n' "$SECONDS" \
      "$(grep -c '^go: downloading' "$log")" "$(grep -cv ' ' "$log")" >&3
  done
}
show_progress 3>&1 >/dev/null 2>&1 &
progress=$!
disown
trap 'kill "$progress"; rm -f "$log"' EXIT

# step runs one program with each line of arguments, side by side, so that no core idles while a linker or a download runs.
step() {
  local title=$1 program=$2
  shift 2
  echo "$title"
  printf '%s\n' "$@" | xargs -P 2 -L 1 "$program" >/dev/null 2>>"$log" && return
  grep ' ' "$log" | grep -v '^go: downloading' >&2
  exit 1
}

step "Build 1 of 4: fetching Go modules" go "list -deps $packages" "build net/http"
step "Build 2 of 4: compiling Ballast and its libraries (minutes the first time, then seconds)" go "build $packages"
step "Build 3 of 4: compiling Cluster API's managers and kustomize" make \
  "bin/cluster-api-core bin/cluster-api-bootstrap bin/cluster-api-control-plane" "bin/kustomize build bin/ballast $targets"
step "Build 4 of 4: rendering Cluster API's manifests" make \
  "bin/cluster-api-core.yaml" "bin/cluster-api-bootstrap.yaml bin/cluster-api-control-plane.yaml"
