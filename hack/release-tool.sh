#!/usr/bin/env bash
# Builds the command-line tool for each OS/ARCH. The flags are the image's, so that the two share compiled packages.
set -euo pipefail
cd "$(dirname "$0")/.."
[[ $# -ge 3 && -n $1 ]] || { echo "Usage: $0 FOLDER VERSION OS/ARCH..." >&2; exit 2; }
out=$1 version=$2
shift 2

for platform; do
  [[ $platform =~ ^[a-z0-9]+/[a-z0-9]+$ ]] || { echo "PLATFORMS has '$platform': write OS/ARCH, such as linux/arm64." >&2; exit 1; }
done
# A tool left from another version would end up in this one's checksums.
rm -f "$out"/ballast-{linux,darwin}-*
for platform; do
  os=${platform%/*} arch=${platform#*/}
  echo "Building $out/ballast-$os-$arch"
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath -buildvcs=false \
    -ldflags "-s -w -X example.com/ballast/v3/internal/version.stamped=$version" -o "$out/ballast-$os-$arch" ./cmd/ballast
done
