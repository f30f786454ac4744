apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: capa-controller-manager
spec:
  selector:
    matchLabels:
      app.kubernetes.io/component: metrics
      cluster.x-k8s.io/provider: infrastructure-aws
  endpoints:
    - port: metrics
      scheme: https
      interval: 30s
      # Or the target's label "service" would displace that of the calls to AWS.
      honorLabels: true
      authorization:
        credentials:
          name: capa-metrics-reader-token
          key: token
      tlsConfig:
        # The manager signs a new certificate for itself at each start.
        insecureSkipVerify: true
