# hack/release-chart.sh adds the version, and puts what config/default and config/prometheus build into files/.
apiVersion: v2
name: ballast
description: A Cluster API infrastructure provider for self-managed Kubernetes on EC2
type: application
kubeVersion: ">=1.30.0-0"
keywords: [cluster-api, aws]
