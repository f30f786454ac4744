#!/usr/bin/env bash
# Lays a release out for GitHub, which has no folders: an archive of all of it, and beside that the files that
# clusterctl, the Operator and people fetch by name.
set -euo pipefail
cd "$(dirname "$0")/.."
[[ $# -eq 3 && -f $1/checksums.txt ]] || { echo "Usage, after \`make image release\`: $0 FOLDER VERSION NEW_FOLDER" >&2; exit 2; }
out=${1%/} version=$2 assets=$3

mkdir "$assets"
# clusterctl.yaml works only inside the folder, and the image goes to a registry.
find "$out" -type f ! -name checksums.txt ! -name clusterctl.yaml ! -path "$out/image/*/oci/*" | while read -r file; do
  [[ ! -e $assets/${file##*/} ]] || { echo "$out has two files named ${file##*/}: build the release in an empty folder." >&2; exit 1; }
  cp "$file" "$assets"
done
tar -czf "$assets/ballast-release-$version.tar.gz" -C "$(dirname "$out")" "$(basename "$out")"
hack/release-checksums.sh "$assets"
