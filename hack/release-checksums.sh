#!/usr/bin/env bash
# Writes a release's checksums.txt, with paths relative to its folder.
set -euo pipefail
cd "$(dirname "$0")/.."
[[ $# -eq 2 && -n $1 ]] || { echo "Usage: $0 FOLDER VERSION" >&2; exit 2; }
cd "$1"

sum=(sha256sum)
command -v sha256sum >/dev/null || sum=(shasum -a 256)
"${sum[@]}" LICENSE clusterctl.yaml plan-role.yaml monitoring.yaml alerts.yaml dashboard.json ballast-* "infrastructure-aws/$2"/* >checksums.txt
echo "Wrote $1/checksums.txt"
