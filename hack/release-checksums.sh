#!/usr/bin/env bash
# Writes checksums.txt for every file under a folder, with paths relative to it.
set -euo pipefail
cd "$(dirname "$0")/.."
[[ $# -eq 1 && -n $1 ]] || { echo "Usage: $0 FOLDER" >&2; exit 2; }
cd "$1"

sum=(sha256sum)
command -v sha256sum >/dev/null || sum=(shasum -a 256)
sums=$(find . -type f ! -path ./checksums.txt -print0 | LC_ALL=C sort -z | xargs -0 "${sum[@]}" | sed 's|  \./|  |')
echo "$sums" >checksums.txt
echo "Wrote $1/checksums.txt"
