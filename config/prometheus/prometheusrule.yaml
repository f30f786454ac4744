# Generated from alerts.yaml by make generate. DO NOT EDIT.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: capa-controller-manager
spec:
  groups:
    - name: ballast
      rules:
        - record: ballast:cluster_problems
          expr: |-
            max by (shard, cluster_namespace, cluster, problem, controller, object, condition, reason) (
              ballast_cluster_problems
              or (ballast:cluster_problems unless on (shard) ballast_leader == 1) and on (shard) max_over_time(ballast_leader[10m]) == 1
            )
        - alert: BallastEndpointDown
          expr: sum by (cluster_namespace, cluster) (ballast:cluster_problems{problem="EndpointDown"})
          for: 2m
          labels: {severity: critical}
          annotations:
            summary: The cluster {{ $labels.cluster_namespace }}/{{ $labels.cluster }} has no working control plane at its endpoint.
            reason: >-
              {{ range $i, $p := printf "ballast:cluster_problems{problem='EndpointDown',cluster_namespace=%q,cluster=%q}" $labels.cluster_namespace $labels.cluster | query | sortByLabel "controller" }}
              {{- if $i }}; {{ end }}{{ .Labels.reason }} on {{ .Labels.object }}{{ with .Labels.condition }} ({{ . }}){{ end }}{{ end }}
            runbook_url: https://example.com/ballast/docs/monitoring.md#ballastendpointdown
        - alert: BallastEndpointLost
          expr: sum by (cluster_namespace, cluster) (ballast:cluster_problems{problem="EndpointLost"})
          for: 1m
          labels: {severity: critical}
          annotations:
            summary: The load balancer behind the endpoint of {{ $labels.cluster_namespace }}/{{ $labels.cluster }} is gone.
            reason: >-
              {{ range $i, $p := printf "ballast:cluster_problems{problem='EndpointLost',cluster_namespace=%q,cluster=%q}" $labels.cluster_namespace $labels.cluster | query | sortByLabel "controller" }}
              {{- if $i }}; {{ end }}{{ .Labels.reason }} on {{ .Labels.object }}{{ with .Labels.condition }} ({{ . }}){{ end }}{{ end }}
            runbook_url: https://example.com/ballast/docs/monitoring.md#ballastendpointlost
        - alert: BallastTargetsUnhealthy
          expr: sum by (cluster_namespace, cluster) (ballast:cluster_problems{problem="TargetsUnhealthy"})
          for: 30m
          labels: {severity: warning}
          annotations:
            summary: An API server of {{ $labels.cluster_namespace }}/{{ $labels.cluster }} fails its health check.
            reason: >-
              {{ range $i, $p := printf "ballast:cluster_problems{problem='TargetsUnhealthy',cluster_namespace=%q,cluster=%q}" $labels.cluster_namespace $labels.cluster | query | sortByLabel "controller" }}
              {{- if $i }}; {{ end }}{{ .Labels.reason }} on {{ .Labels.object }}{{ with .Labels.condition }} ({{ . }}){{ end }}{{ end }}
            runbook_url: https://example.com/ballast/docs/monitoring.md#ballasttargetsunhealthy
        - alert: BallastCredentialsFailing
          expr: sum by (cluster_namespace, cluster) (ballast:cluster_problems{problem="Credentials"})
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: The cluster {{ $labels.cluster_namespace }}/{{ $labels.cluster }} has no AWS credentials that work.
            reason: >-
              {{ range $i, $p := printf "ballast:cluster_problems{problem='Credentials',cluster_namespace=%q,cluster=%q}" $labels.cluster_namespace $labels.cluster | query | sortByLabel "controller" }}
              {{- if $i }}; {{ end }}{{ .Labels.reason }} on {{ .Labels.object }}{{ with .Labels.condition }} ({{ . }}){{ end }}{{ end }}
            runbook_url: https://example.com/ballast/docs/monitoring.md#ballastcredentialsfailing
        - alert: BallastObjectsFailing
          expr: sum by (cluster_namespace, cluster, controller) (ballast:cluster_problems{problem="Failing"})
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: The {{ $labels.controller }} controller fails or is stalled on {{ $value }} of the objects of {{ $labels.cluster_namespace }}/{{ $labels.cluster }}.
            reason: >-
              {{ range $i, $p := printf "ballast:cluster_problems{problem='Failing',cluster_namespace=%q,cluster=%q,controller=%q}" $labels.cluster_namespace $labels.cluster $labels.controller | query | sortByLabel "controller" }}
              {{- if $i }}; {{ end }}{{ .Labels.reason }} on {{ .Labels.object }}{{ with .Labels.condition }} ({{ . }}){{ end }}{{ end }}
            runbook_url: https://example.com/ballast/docs/monitoring.md#ballastobjectsfailing
        - alert: BallastDeletionStuck
          expr: sum by (cluster_namespace, cluster) (ballast:cluster_problems{problem="DeletionStuck"})
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: A deletion in {{ $labels.cluster_namespace }}/{{ $labels.cluster }} has not finished in 30 minutes.
            reason: >-
              {{ range $i, $p := printf "ballast:cluster_problems{problem='DeletionStuck',cluster_namespace=%q,cluster=%q}" $labels.cluster_namespace $labels.cluster | query | sortByLabel "controller" }}
              {{- if $i }}; {{ end }}{{ .Labels.reason }} on {{ .Labels.object }}{{ with .Labels.condition }} ({{ . }}){{ end }}{{ end }}
            runbook_url: https://example.com/ballast/docs/monitoring.md#ballastdeletionstuck
        - alert: BallastDriftFight
          expr: |-
            time() - max by (cluster_namespace, cluster, kind) (max_over_time(ballast_cluster_last_drift_timestamp_seconds[30m])) < 30 * 60
            and on (cluster_namespace, cluster) (ballast_cluster_info or last_over_time(ballast_cluster_info[10m]) unless on (shard) ballast_leader == 1)
          for: 2h
          labels: {severity: warning}
          annotations:
            summary: Something keeps changing a resource of {{ $labels.cluster_namespace }}/{{ $labels.cluster }} that Ballast then changes back.
            reason: Drift of a {{ $labels.kind }}
            runbook_url: https://example.com/ballast/docs/monitoring.md#ballastdriftfight
        - alert: BallastDrainDeadline
          expr: |-
            time() - max by (cluster_namespace, cluster) (max_over_time(ballast_cluster_last_drain_deadline_timestamp_seconds[1h])) < 60 * 60
            and on (cluster_namespace, cluster) (ballast_cluster_info or last_over_time(ballast_cluster_info[10m]) unless on (shard) ballast_leader == 1)
          labels: {severity: warning}
          annotations:
            summary: A machine of {{ $labels.cluster_namespace }}/{{ $labels.cluster }} was terminated before it had left the load balancer.
            reason: The drain took longer than --drain-deadline
            runbook_url: https://example.com/ballast/docs/monitoring.md#ballastdraindeadline
    - name: ballast-manager
      rules:
        - alert: BallastManagerAbsent
          expr: |-
            absent(ballast_leader == 1)
            or (max by (shard) (max_over_time(ballast_leader[1d])) unless on (shard) ballast_leader == 1) and on () ballast_leader == 1
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: No manager reconciles {{ with $labels.shard }}the clusters of the shard {{ . }}{{ else }}any cluster{{ end }}.
            reason: No leader answers Prometheus
            runbook_url: https://example.com/ballast/docs/monitoring.md#ballastmanagerabsent
        - alert: BallastManagerNotChecking
          expr: max by (shard, controller) (ballast_overdue_seconds * on (job, instance) group_left (shard) (ballast_leader == 1)) > 5 * 60
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: The {{ $labels.controller }} controller of the shard {{ $labels.shard }} no longer checks all its objects.
            reason: A reconcile is {{ $value | humanizeDuration }} overdue
            runbook_url: https://example.com/ballast/docs/monitoring.md#ballastmanagernotchecking
        - alert: BallastThrottled
          expr: sum by (service) (rate(ballast_aws_throttles_total[15m])) / sum by (service) (rate(ballast_aws_calls_total[15m])) > 0.02
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: AWS throttles {{ $value | humanizePercentage }} of the calls to {{ $labels.service }}.
            reason: The rate limits of an account are used up
            runbook_url: https://example.com/ballast/docs/monitoring.md#ballastthrottled
