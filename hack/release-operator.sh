#!/usr/bin/env bash
# Writes the Cluster API Operator's manifests around the components that release-manifests.sh has written.
set -euo pipefail
cd "$(dirname "$0")/.."
[[ $# -eq 2 && -n $1 ]] || { echo "Usage: $0 FOLDER VERSION" >&2; exit 2; }
out=$1 version=$2
components=$out/infrastructure-aws/$version/infrastructure-components.yaml

# Compressed, they are far below a ConfigMap's 1 MiB, and fit the 256 KiB in which `kubectl apply` keeps its copy.
cat >"$out/operator-components.yaml" <<MANIFEST
# Ballast $version for the Cluster API Operator. Apply it as it is, before operator-provider.yaml.
apiVersion: v1
kind: Namespace
metadata:
  name: capa-system
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: ballast-$(tr '[:upper:]' '[:lower:]' <<<"$version")
  namespace: capa-system
  labels:
    app.kubernetes.io/name: ballast
    provider.cluster.x-k8s.io/name: aws
    provider.cluster.x-k8s.io/type: infrastructure
    provider.cluster.x-k8s.io/version: $version
  annotations:
    provider.cluster.x-k8s.io/compressed: "true"
data:
  metadata: |
$(sed 's/^/    /' metadata.yaml)
binaryData:
  components: $(gzip -9n <"$components" | base64 | tr -d '\n')
MANIFEST

cat >"$out/operator-provider.yaml" <<MANIFEST
# Edit this and keep it: it has your settings. The variables are at their defaults.
apiVersion: v1
kind: Secret
metadata:
  name: ballast-variables
  namespace: capa-system
type: Opaque
stringData:
$(grep -oE '\$\{[A-Z0-9_]+:=[^}]*\}' "$components" | tr -d '"' | sed -E 's/^..([^:]+):=(.*).$/  \1: "\2"/' | LC_ALL=C sort -u)
---
apiVersion: operator.cluster.x-k8s.io/v1alpha2
kind: InfrastructureProvider
metadata:
  name: aws
  namespace: capa-system
spec:
  version: $version
  configSecret:
    name: ballast-variables
  # Without this, the name aws means CAPA.
  fetchConfig:
    selector:
      matchLabels:
        app.kubernetes.io/name: ballast
        provider.cluster.x-k8s.io/type: infrastructure
  deployment:
    replicas: 1
MANIFEST
