#!/usr/bin/env bash
# Fails if `make generate` would change a file. It works on a copy, so it needs no clean git tree and changes nothing.
set -euo pipefail
cd "$(dirname "$0")/.."

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
tar -cf - --exclude ./bin --exclude ./out --exclude ./.git . | tar -xf - -C "$copy"
ln -s "$PWD/bin" "$copy/bin"

# Starting from nothing also catches a generated file whose source is gone.
rm -rf "$copy"/config/{crd/bases,prometheus/prometheusrule.yaml,rbac/role.yaml,webhook/manifests.yaml} "$copy/docs/api.md" "$copy/internal/crdschema/generated"
make -s -C "$copy" -o bin/controller-gen -o bin/crd-ref-docs generate

if ! diff -ru -x bin -x out -x .git . "$copy"; then
  echo "Generated files are stale: run 'make generate'." >&2
  exit 1
fi
echo "Generated files are up to date."
