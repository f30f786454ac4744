apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# The names are CAPA's, so that installing over CAPA replaces its controller and its webhooks.
namespace: capa-system
namePrefix: capa-
labels:
  - includeSelectors: true
    pairs:
      cluster.x-k8s.io/provider: infrastructure-aws
resources:
  - ../crd
  - ../rbac
  - ../manager
  - ../webhook
  - ../certmanager
  - metrics_service.yaml
patches:
  - target:
      group: admissionregistration.k8s.io
    patch: |-
      - op: add
        path: /metadata/annotations
        value:
          cert-manager.io/inject-ca-from: capa-system/capa-serving-cert
