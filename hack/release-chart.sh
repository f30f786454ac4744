#!/usr/bin/env bash
# Packs the Helm chart around the components and the monitoring objects that release-manifests.sh has written.
set -euo pipefail
cd "$(dirname "$0")/.."
[[ $# -eq 2 && -n $1 ]] || { echo "Usage: $0 FOLDER VERSION" >&2; exit 2; }
out=$1 version=$2

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chart=$work/ballast
cp -R config/chart "$chart"
mkdir "$chart/files"
cp "$out/infrastructure-aws/$version/infrastructure-components.yaml" "$chart/files/components.yaml"
cp "$out/monitoring.yaml" "$chart/files"
cp LICENSE "$chart"
{
  grep -v '^#' config/chart/Chart.yaml
  printf 'version: %s\nappVersion: %s\n' "${version#v}" "$version"
} >"$chart/Chart.yaml"

# A chart left from another version would end up in this one's checksums.
rm -f "$out"/ballast-[0-9]*.tgz
# The variable keeps macOS from adding files of its own.
COPYFILE_DISABLE=1 tar --format=ustar -cf - -C "$work" ballast | gzip -n >"$out/ballast-${version#v}.tgz"
