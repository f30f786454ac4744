apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# Deleting a CRD deletes its objects, and so their clusters.
commonAnnotations:
  helm.sh/resource-policy: keep
resources:
  - bases/infrastructure.cluster.x-k8s.io_awsclustercontrolleridentities.yaml
  - bases/infrastructure.cluster.x-k8s.io_awsclusterroleidentities.yaml
  - bases/infrastructure.cluster.x-k8s.io_awsclusters.yaml
  - bases/infrastructure.cluster.x-k8s.io_awsclusterstaticidentities.yaml
  - bases/infrastructure.cluster.x-k8s.io_awsclustertemplates.yaml
  - bases/infrastructure.cluster.x-k8s.io_awsmachinepools.yaml
  - bases/infrastructure.cluster.x-k8s.io_awsmachinepooltemplates.yaml
  - bases/infrastructure.cluster.x-k8s.io_awsmachines.yaml
  - bases/infrastructure.cluster.x-k8s.io_awsmachinetemplates.yaml
