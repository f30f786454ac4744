apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - credentials.yaml
  - manager.yaml
  - disruption_budget.yaml
