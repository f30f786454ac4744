# With no values, the chart installs what clusterctl would. An empty value leaves the release's own setting.

image:
  repository: ""
  tag: ""
  # As sha256:...
  digest: ""
  pullPolicy: ""
# As [{name: registry}].
imagePullSecrets: []

# With none of these, the manager uses EKS Pod Identity or the node's instance role.
credentials:
  # The text of a shared credentials file with a [default] profile: --set-file credentials.file=PATH.
  file: ""
  # Or the name of a Secret in the release's namespace that has such a file under the key "credentials".
  existingSecret: ""
  # The role for IRSA, kiam or kube2iam.
  roleARN: ""
serviceAccount:
  annotations: {}

# As {MachinePool: true}.
featureGates: {}
# The manager's flags without their dashes, as {sync-period: 5m, v: 2}.
flags: {}
# Further variables, as [{name: HTTPS_PROXY, value: "http://proxy.example.com:3128"}].
env: []

# One replica reconciles, and all serve the webhooks.
replicas: 1
# Merged into the release's requests. The manager keeps its heap under limits.memory.
resources: {}

# Each shard gets a Deployment and a lease, and no manager is left for the objects that no shard covers.
# A shard has a name, a namespace or a watchFilter or both, and may have its own replicas, resources and flags.
shards: []

monitoring:
  enabled: false
  # The first two need the Prometheus Operator's CRDs.
  serviceMonitor: true
  prometheusRule: true
  dashboard: true
  # The labels by which your Prometheus selects them, as {release: kube-prometheus-stack}.
  labels: {}

podAnnotations: {}
podLabels: {}
priorityClassName: ""
nodeSelector: {}
# Added to the toleration of control-plane nodes.
tolerations: []
# Each of nodeAffinity, podAffinity and podAntiAffinity replaces the release's own.
affinity: {}
