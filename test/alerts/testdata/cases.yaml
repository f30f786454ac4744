# Cases for `promtool test rules`. Each value of a series is one minute.
rule_files: [../../../config/prometheus/alerts.yaml]
evaluation_interval: 1m
tests:
  - name: an outage fires after two minutes, and ends with it
    interval: 1m
    input_series:
      - series: ballast_leader{instance="a", shard="all"}
        values: 1x20
      - series: ballast_cluster_problems{instance="a", shard="all", cluster_namespace="team", cluster="demo", problem="EndpointDown", controller="awscluster", object="AWSCluster/demo", reason="NoTargets"}
        values: _ 1x4 stale
      - series: ballast_cluster_problems{instance="a", shard="all", cluster_namespace="brief", cluster="demo", problem="EndpointDown", controller="awscluster", object="AWSCluster/demo", reason="NoTargets"}
        values: _ 1 1 stale
    alert_rule_test:
      - {alertname: BallastEndpointDown, eval_time: 2m}
      - alertname: BallastEndpointDown
        eval_time: 3m
        exp_alerts:
          - &down
            exp_labels: {cluster_namespace: team, cluster: demo, severity: critical}
            exp_annotations:
              summary: The cluster team/demo has no working control plane at its endpoint.
              reason: NoTargets on AWSCluster/demo
              runbook_url: https://example.com/ballast/docs/monitoring.md#ballastendpointdown
      - {alertname: BallastEndpointLost, eval_time: 3m}
      - {alertname: BallastEndpointDown, eval_time: 6m}

  - name: a change of reason neither restarts the wait nor doubles the alert
    interval: 1m
    input_series:
      - series: ballast_leader{instance="a", shard="all"}
        values: 1x20
      - series: ballast_cluster_problems{instance="a", shard="all", cluster_namespace="team", cluster="demo", problem="EndpointDown", controller="awscluster", object="AWSCluster/demo", reason="NoTargets"}
        values: 1 stale 1 stale
      - series: ballast_cluster_problems{instance="a", shard="all", cluster_namespace="team", cluster="demo", problem="EndpointDown", controller="awscluster", object="AWSMachine/cp", condition="InstanceReady", reason="InstanceTerminated"}
        values: _ 1 stale 1
    alert_rule_test:
      - alertname: BallastEndpointDown
        eval_time: 2m
        exp_alerts:
          - *down
      - alertname: BallastEndpointDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {cluster_namespace: team, cluster: demo, severity: critical}
            exp_annotations:
              summary: The cluster team/demo has no working control plane at its endpoint.
              reason: InstanceTerminated on AWSMachine/cp (InstanceReady)
              runbook_url: https://example.com/ballast/docs/monitoring.md#ballastendpointdown

  - name: nor do changes of leader, with a gap or with an overlap
    interval: 1m
    input_series:
      - series: ballast_leader{instance="a", shard="all"}
        values: 1 stale 0 0 1 1 1
      - series: ballast_leader{instance="b", shard="all"}
        values: 0 0 1 stale 0 1 0
      - series: ballast_cluster_problems{instance="a", shard="all", cluster_namespace="team", cluster="demo", problem="EndpointDown", controller="awscluster", object="AWSCluster/demo", reason="NoTargets"}
        values: 1 stale _ _ 1 1 1
      - series: ballast_cluster_problems{instance="b", shard="all", cluster_namespace="team", cluster="demo", problem="EndpointDown", controller="awscluster", object="AWSCluster/demo", reason="NoTargets"}
        values: _ _ 1 stale _ 1 stale
    alert_rule_test:
      - alertname: BallastEndpointDown
        eval_time: 2m
        exp_alerts:
          - *down
      - alertname: BallastEndpointDown
        eval_time: 3m
        exp_alerts:
          - *down
      - alertname: BallastEndpointDown
        eval_time: 4m
        exp_alerts:
          - *down
      - alertname: BallastEndpointDown
        eval_time: 5m
        exp_alerts:
          - *down
      - alertname: BallastEndpointDown
        eval_time: 6m
        exp_alerts:
          - *down

  - name: a shard without a leader keeps its alerts for ten minutes, and revives none
    interval: 1m
    input_series:
      - series: ballast_leader{instance="a", shard="all"}
        values: 1 1 stale
      - series: ballast_leader{instance="b", shard="watch-filter=blue"}
        values: 1x20
      - series: ballast_cluster_problems{instance="a", shard="all", cluster_namespace="team", cluster="demo", problem="EndpointDown", controller="awscluster", object="AWSCluster/demo", reason="NoTargets"}
        values: 1 1 stale
      - series: ballast_cluster_problems{instance="a", shard="all", cluster_namespace="mended", cluster="demo", problem="EndpointDown", controller="awscluster", object="AWSCluster/demo", reason="NoTargets"}
        values: 1 stale
    alert_rule_test:
      - alertname: BallastEndpointDown
        eval_time: 9m
        exp_alerts:
          - *down
      - {alertname: BallastEndpointDown, eval_time: 12m}

  - name: a lost endpoint
    interval: 1m
    input_series:
      - series: ballast_leader{instance="a", shard="all"}
        values: 1x20
      - series: ballast_cluster_problems{instance="a", shard="all", cluster_namespace="team", cluster="demo", problem="EndpointLost", controller="awscluster", object="AWSCluster/demo", condition="LoadBalancerReady", reason="EndpointLost"}
        values: 1x5 stale
    alert_rule_test:
      - {alertname: BallastEndpointLost, eval_time: 0m}
      - alertname: BallastEndpointLost
        eval_time: 1m
        exp_alerts:
          - exp_labels: {cluster_namespace: team, cluster: demo, severity: critical}
            exp_annotations:
              summary: The load balancer behind the endpoint of team/demo is gone.
              reason: EndpointLost on AWSCluster/demo (LoadBalancerReady)
              runbook_url: https://example.com/ballast/docs/monitoring.md#ballastendpointlost
      - {alertname: BallastEndpointDown, eval_time: 5m}
      - {alertname: BallastEndpointLost, eval_time: 6m}

  - name: one unhealthy API server
    interval: 1m
    input_series:
      - series: ballast_leader{instance="a", shard="all"}
        values: 1x40
      - series: ballast_cluster_problems{instance="a", shard="all", cluster_namespace="team", cluster="demo", problem="TargetsUnhealthy", controller="awscluster", object="AWSCluster/demo", reason="UnhealthyTarget"}
        values: 1x40
    alert_rule_test:
      - {alertname: BallastTargetsUnhealthy, eval_time: 29m}
      - alertname: BallastTargetsUnhealthy
        eval_time: 30m
        exp_alerts:
          - exp_labels: {cluster_namespace: team, cluster: demo, severity: warning}
            exp_annotations:
              summary: An API server of team/demo fails its health check.
              reason: UnhealthyTarget on AWSCluster/demo
              runbook_url: https://example.com/ballast/docs/monitoring.md#ballasttargetsunhealthy
      - {alertname: BallastEndpointDown, eval_time: 30m}

  - name: bad credentials are one alert for all controllers
    interval: 1m
    input_series:
      - series: ballast_leader{instance="a", shard="all"}
        values: 1x20
      - series: ballast_cluster_problems{instance="a", shard="all", cluster_namespace="team", cluster="demo", problem="Credentials", controller="awscluster", object="AWSCluster/demo", condition="VpcReady", reason="AuthFailure"}
        values: 1x20
      - series: ballast_cluster_problems{instance="a", shard="all", cluster_namespace="team", cluster="demo", problem="Credentials", controller="awsmachine", object="AWSMachine/cp", condition="InstanceReady", reason="AuthFailure"}
        values: 13x20
    alert_rule_test:
      - {alertname: BallastCredentialsFailing, eval_time: 4m}
      - alertname: BallastCredentialsFailing
        eval_time: 5m
        exp_alerts:
          - exp_labels: {cluster_namespace: team, cluster: demo, severity: warning}
            exp_annotations:
              summary: The cluster team/demo has no AWS credentials that work.
              reason: AuthFailure on AWSCluster/demo (VpcReady); AuthFailure on AWSMachine/cp (InstanceReady)
              runbook_url: https://example.com/ballast/docs/monitoring.md#ballastcredentialsfailing
      - {alertname: BallastObjectsFailing, eval_time: 15m}

  - name: failing objects are one alert for each controller
    interval: 1m
    input_series:
      - series: ballast_leader{instance="a", shard="all"}
        values: 1x20
      - series: ballast_cluster_problems{instance="a", shard="all", cluster_namespace="team", cluster="demo", problem="Failing", controller="awsmachine", object="AWSMachine/w", condition="InstanceReady", reason="ImageNotFound"}
        values: 3x20
      - series: ballast_cluster_problems{instance="a", shard="all", cluster_namespace="team", cluster="demo", problem="Failing", controller="membership", object="AWSCluster/demo", condition="TargetsRegistered", reason="AccessDenied"}
        values: 1x20
    alert_rule_test:
      - {alertname: BallastObjectsFailing, eval_time: 9m}
      - alertname: BallastObjectsFailing
        eval_time: 10m
        exp_alerts:
          - exp_labels: {controller: awsmachine, cluster_namespace: team, cluster: demo, severity: warning}
            exp_annotations:
              summary: The awsmachine controller fails or is stalled on 3 of the objects of team/demo.
              reason: ImageNotFound on AWSMachine/w (InstanceReady)
              runbook_url: https://example.com/ballast/docs/monitoring.md#ballastobjectsfailing
          - exp_labels: {controller: membership, cluster_namespace: team, cluster: demo, severity: warning}
            exp_annotations:
              summary: The membership controller fails or is stalled on 1 of the objects of team/demo.
              reason: AccessDenied on AWSCluster/demo (TargetsRegistered)
              runbook_url: https://example.com/ballast/docs/monitoring.md#ballastobjectsfailing

  - name: a stuck deletion
    interval: 1m
    input_series:
      - series: ballast_leader{instance="a", shard="all"}
        values: 1x20
      - series: ballast_cluster_problems{instance="a", shard="all", cluster_namespace="team", cluster="demo", problem="DeletionStuck", controller="awscluster", object="AWSCluster/demo", condition="VpcReady", reason="DependencyViolation"}
        values: 1x12 stale
    alert_rule_test:
      - {alertname: BallastDeletionStuck, eval_time: 9m}
      - alertname: BallastDeletionStuck
        eval_time: 10m
        exp_alerts:
          - exp_labels: {cluster_namespace: team, cluster: demo, severity: warning}
            exp_annotations:
              summary: A deletion in team/demo has not finished in 30 minutes.
              reason: DependencyViolation on AWSCluster/demo (VpcReady)
              runbook_url: https://example.com/ballast/docs/monitoring.md#ballastdeletionstuck
      - {alertname: BallastDeletionStuck, eval_time: 13m}

  - name: drift that comes back, and drift that does not
    interval: 1m
    input_series:
      - series: ballast_cluster_info{shard="all", cluster_namespace="team", cluster="demo"}
        values: 1x130
      - series: ballast_cluster_last_drift_timestamp_seconds{cluster_namespace="team", cluster="demo", kind="route"}
        values: 0+60x130
      - series: ballast_cluster_last_drift_timestamp_seconds{cluster_namespace="team", cluster="demo", kind="listener"}
        values: 0x130
    alert_rule_test:
      - {alertname: BallastDriftFight, eval_time: 119m}
      - alertname: BallastDriftFight
        eval_time: 120m
        exp_alerts:
          - exp_labels: {kind: route, cluster_namespace: team, cluster: demo, severity: warning}
            exp_annotations:
              summary: Something keeps changing a resource of team/demo that Ballast then changes back.
              reason: Drift of a route
              runbook_url: https://example.com/ballast/docs/monitoring.md#ballastdriftfight

  - name: a missed drain fires for an hour, also between leaders, unless its cluster is deleted
    interval: 1m
    input_series:
      - series: ballast_leader{instance="a", shard="all"}
        values: 1x14 stale 1x55
      - series: ballast_cluster_info{shard="all", cluster_namespace="team", cluster="demo"}
        values: 1x14 stale 1x55
      - series: ballast_cluster_last_drain_deadline_timestamp_seconds{cluster_namespace="team", cluster="demo"}
        values: _ 60x13 stale
      - series: ballast_cluster_info{shard="all", cluster_namespace="deleted", cluster="demo"}
        values: 1 1 stale
      - series: ballast_cluster_last_drain_deadline_timestamp_seconds{cluster_namespace="deleted", cluster="demo"}
        values: _ 60 stale
    alert_rule_test:
      - {alertname: BallastDrainDeadline, eval_time: 0m}
      - alertname: BallastDrainDeadline
        eval_time: 2m
        exp_alerts:
          - &drain
            exp_labels: {cluster_namespace: team, cluster: demo, severity: warning}
            exp_annotations:
              summary: A machine of team/demo was terminated before it had left the load balancer.
              reason: The drain took longer than --drain-deadline
              runbook_url: https://example.com/ballast/docs/monitoring.md#ballastdraindeadline
      - {alertname: BallastDrainDeadline, eval_time: 15m, exp_alerts: [*drain]}
      - {alertname: BallastDrainDeadline, eval_time: 60m, exp_alerts: [*drain]}
      - {alertname: BallastDrainDeadline, eval_time: 62m}

  - name: a manager that was never scraped
    interval: 1m
    input_series:
      - series: up{job="other"}
        values: 1x10
    alert_rule_test:
      - {alertname: BallastManagerAbsent, eval_time: 4m}
      - alertname: BallastManagerAbsent
        eval_time: 5m
        exp_alerts:
          - &absent
            exp_labels: {severity: critical}
            exp_annotations:
              summary: No manager reconciles any cluster.
              reason: No leader answers Prometheus
              runbook_url: https://example.com/ballast/docs/monitoring.md#ballastmanagerabsent

  - name: replicas of which none leads
    interval: 1m
    input_series:
      - series: ballast_leader{instance="a", shard="all"}
        values: 1 stale
      - series: ballast_leader{instance="b", shard="all"}
        values: 0x20
    alert_rule_test:
      - {alertname: BallastManagerAbsent, eval_time: 5m}
      - alertname: BallastManagerAbsent
        eval_time: 6m
        exp_alerts:
          - *absent

  - name: a standby that takes over, in an empty fleet
    interval: 1m
    input_series:
      - series: ballast_leader{instance="a", shard="all"}
        values: 1 stale
      - series: ballast_leader{instance="b", shard="all"}
        values: 0 0 1x60
      - series: ballast_overdue_seconds{instance="b", controller="awscluster"}
        values: _ _ 0x60
    alert_rule_test:
      - {alertname: BallastManagerAbsent, eval_time: 6m}
      - {alertname: BallastManagerAbsent, eval_time: 60m}
      - {alertname: BallastManagerNotChecking, eval_time: 60m}

  - name: one shard of two that is gone
    interval: 1m
    input_series:
      - series: ballast_leader{instance="a", shard="watch-filter=blue"}
        values: 1 stale
      - series: ballast_leader{instance="b", shard="watch-filter=green"}
        values: 1x20
    alert_rule_test:
      - {alertname: BallastManagerAbsent, eval_time: 5m}
      - alertname: BallastManagerAbsent
        eval_time: 6m
        exp_alerts:
          - exp_labels: {shard: watch-filter=blue, severity: critical}
            exp_annotations:
              summary: No manager reconciles the clusters of the shard watch-filter=blue.
              reason: No leader answers Prometheus
              runbook_url: https://example.com/ballast/docs/monitoring.md#ballastmanagerabsent

  - name: a controller that has stopped, beside some that catch up
    interval: 1m
    input_series:
      - series: ballast_leader{instance="a", shard="watch-filter=blue"}
        values: 1x20
      - series: ballast_leader{instance="b", shard="watch-filter=green"}
        values: 1x20
      - series: ballast_overdue_seconds{instance="a", controller="membership"}
        values: 0+60x20
      - series: ballast_overdue_seconds{instance="a", controller="awsmachine"}
        values: 0+60x8 0x11
      - series: ballast_overdue_seconds{instance="b", controller="membership"}
        values: 0x20
    alert_rule_test:
      - {alertname: BallastManagerNotChecking, eval_time: 10m}
      - alertname: BallastManagerNotChecking
        eval_time: 11m
        exp_alerts:
          - exp_labels: {shard: watch-filter=blue, controller: membership, severity: critical}
            exp_annotations:
              summary: The membership controller of the shard watch-filter=blue no longer checks all its objects.
              reason: A reconcile is 11m 0s overdue
              runbook_url: https://example.com/ballast/docs/monitoring.md#ballastmanagernotchecking

  - name: throttling of a tenth of the calls, and of a hundredth
    interval: 1m
    input_series:
      - series: ballast_aws_calls_total{service="EC2"}
        values: 0+100x30
      - series: ballast_aws_throttles_total{service="EC2"}
        values: 0+10x30
      - series: ballast_aws_calls_total{service="STS"}
        values: 0+100x30
      - series: ballast_aws_throttles_total{service="STS"}
        values: 0+1x30
    alert_rule_test:
      - {alertname: BallastThrottled, eval_time: 10m}
      - alertname: BallastThrottled
        eval_time: 20m
        exp_alerts:
          - exp_labels: {service: EC2, severity: warning}
            exp_annotations:
              summary: AWS throttles 10% of the calls to EC2.
              reason: The rate limits of an account are used up
              runbook_url: https://example.com/ballast/docs/monitoring.md#ballastthrottled
