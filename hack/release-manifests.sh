#!/usr/bin/env bash
# Writes a clusterctl repository, the configuration that points at it, and the same for Helm and the Operator.
set -euo pipefail
cd "$(dirname "$0")/.."
[[ $# -eq 3 && -n $1 ]] || { echo "Usage: $0 FOLDER VERSION IMAGE" >&2; exit 2; }
out=$1 version=$2 image=$3

fail() { echo "$1" >&2; exit 1; }
[[ $version =~ ^v([0-9]+)\.([0-9]+)\.[0-9]+(-[0-9A-Za-z.-]+)?$ ]] || fail "VERSION is '$version': write one such as v3.0.0-alpha.1."
major=${BASH_REMATCH[1]} minor=${BASH_REMATCH[2]}
[[ $(tr -d ' \n' <metadata.yaml) == *"major:${major}minor:${minor}contract"* ]] || fail "Add the series $major.$minor to metadata.yaml."
[[ $image =~ ^[A-Za-z0-9][A-Za-z0-9._:/@-]*$ ]] || fail "IMAGE is '$image': write one such as registry.example.com/ballast/manager:$version."

repository=$out/infrastructure-aws/$version
rm -rf "$repository" "$out/checksums.txt"
mkdir -p "$repository"
cp metadata.yaml "$repository"
cp LICENSE "$out"
cp config/rbac/plan_role.yaml "$out/plan-role.yaml"
bin/kustomize build config/default |
  sed "s|image: example.com/ballast/manager:dev$|image: $image|" >"$repository/infrastructure-components.yaml"
grep -qF "image: $image" "$repository/infrastructure-components.yaml" || fail "config/default no longer names the image that this script replaces."

# DOCS_URL is where docs/ is published, for the alerts' links to their remedies.
docs=https://example.com/ballast/docs
[[ ${DOCS_URL:=$docs} =~ ^https?://[A-Za-z0-9._:/@%+~-]+$ ]] || fail "DOCS_URL is '$DOCS_URL': write one such as $docs."
bin/kustomize build config/prometheus | sed "s|$docs|${DOCS_URL%/}|" >"$out/monitoring.yaml"
sed "s|$docs|${DOCS_URL%/}|" config/prometheus/alerts.yaml >"$out/alerts.yaml"
cp config/prometheus/dashboard.json "$out"
hack/release-chart.sh "$out" "$version"
hack/release-operator.sh "$out" "$version"

# The parts are joined as text, because kustomize would drop the quotes around clusterctl's variables.
flavor() {
  local name=$1
  shift
  (cd templates && awk 'FNR == 1 && NR > 1 { print "---" } { print }' "$@") >"$repository/$name.yaml"
}
control_plane=(machines/control-plane.yaml common/control-plane-health.yaml)
machines=(common/deployment.yaml "${control_plane[@]}" machines/workers.yaml)
flavor cluster-template common/cluster.yaml infrastructure/default.yaml "${machines[@]}"
flavor cluster-template-existing-vpc common/cluster.yaml infrastructure/existing-vpc.yaml "${machines[@]}"
flavor cluster-template-private common/cluster.yaml infrastructure/private.yaml "${machines[@]}"
flavor cluster-template-dns common/cluster.yaml infrastructure/dns.yaml "${machines[@]}"
flavor cluster-template-dual-stack common/cluster-dual-stack.yaml infrastructure/dual-stack.yaml "${machines[@]}"
flavor cluster-template-flatcar common/cluster.yaml infrastructure/flatcar.yaml common/deployment.yaml machines/flatcar.yaml common/control-plane-health.yaml
flavor cluster-template-machinepool common/cluster.yaml infrastructure/default.yaml "${control_plane[@]}" machines/pool.yaml
flavor cluster-template-simple-clusterclass clusterclass/cluster.yaml
flavor clusterclass-aws-kubeadm clusterclass/aws-kubeadm.yaml

cat >"$out/clusterctl.yaml" <<CONFIG
# Makes clusterctl's provider "aws" mean Ballast. clusterctl needs an absolute path, so say where this folder is:
#
#   export BALLAST_RELEASE=/path/to/this/folder
#   clusterctl init --config "\$BALLAST_RELEASE/clusterctl.yaml" --infrastructure aws:$version
#
# Without BALLAST_RELEASE, it is the folder that clusterctl runs in.
providers:
  - name: aws
    type: InfrastructureProvider
    url: \${BALLAST_RELEASE:-\${PWD}}/infrastructure-aws/$version/infrastructure-components.yaml
CONFIG
echo "Wrote $repository and $out/clusterctl.yaml"
