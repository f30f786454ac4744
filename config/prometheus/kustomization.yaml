# The optional part for the Prometheus Operator and Grafana. See docs/monitoring.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: capa-system
labels:
  - pairs:
      cluster.x-k8s.io/provider: infrastructure-aws
resources:
  - rbac.yaml
  - servicemonitor.yaml
  - prometheusrule.yaml
configMapGenerator:
  - name: capa-dashboard
    files:
      - ballast.json=dashboard.json
    options:
      disableNameSuffixHash: true
      labels:
        grafana_dashboard: "1"
