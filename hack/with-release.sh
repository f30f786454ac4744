#!/usr/bin/env bash
# Usage: with-release.sh COMMIT COMMAND...
# Builds a commit's manager and command-line tool in a temporary tree, and runs a command with that tree in $RELEASED_TREE.
set -euo pipefail
cd "$(dirname "$0")/.."

RELEASED_TREE=$(mktemp -d)
export RELEASED_TREE
trap 'rm -rf "$RELEASED_TREE"' EXIT
git archive "$1" | tar -xf - -C "$RELEASED_TREE"
make -s -C "$RELEASED_TREE" build bin/ballast
"${@:2}"
