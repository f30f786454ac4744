# The manager's certificate cannot be verified, so Prometheus sends it a token that can read metrics and nothing else.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: capa-metrics-reader
automountServiceAccountToken: false
---
apiVersion: v1
kind: Secret
metadata:
  name: capa-metrics-reader-token
  annotations:
    kubernetes.io/service-account.name: capa-metrics-reader
type: kubernetes.io/service-account-token
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capa-metrics-reader
rules:
  - nonResourceURLs: [/metrics]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: capa-metrics-reader
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: capa-metrics-reader
subjects:
  - kind: ServiceAccount
    name: capa-metrics-reader
    namespace: capa-system
