# For crd-ref-docs, which finds every package that has a +groupName marker.
processor:
  maxDepth: 20
  ignoreTypes: ["List$"]
  ignoreFields: ["TypeMeta$"]
render:
  kubernetesVersion: "1.34"
  knownTypes:
    - name: MachineAddresses
      package: sigs.k8s.io/cluster-api/api/core/v1beta2
      link: https://pkg.go.dev/sigs.k8s.io/cluster-api/api/core/v1beta2#MachineAddresses
