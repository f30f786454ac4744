version: "2"

run:
  tests: true
  build-tags: [e2e]

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck (whose SA1019 refuses deprecated names), unused
  enable: [depguard, errorlint, ginkgolinter, gocritic, revive, unparam]
  settings:
    depguard:
      rules:
        # A domain turns a spec and reads of AWS into changes. Only its callers talk to Kubernetes.
        domains:
          list-mode: lax
          files:
            - "**/pkg/{autoscaling,bootstrap,bucket,cloud,cluster,dns,instance,loadbalancer,machine}/**"
            - "**/pkg/{membership,naming,network,plan,securitygroup,services}/**"
            - "**/internal/{annotation,awsapi,drain,imagename,lists,steps,validation,vpcusers}/**"
            - "!$test"
            - "!**/deprecated.go"
          deny:
            - {pkg: k8s.io/client-go, desc: a domain has no Kubernetes client}
            - {pkg: sigs.k8s.io/controller-runtime, desc: a domain has no Kubernetes client}
            - {pkg: example.com/ballast/v3/pkg/kube, desc: a domain has no Kubernetes client}
            - {pkg: example.com/ballast/v3/controllers, desc: controllers call domains and not the reverse}
            - {pkg: example.com/ballast/v3/exp/controllers, desc: controllers call domains and not the reverse}
            - {pkg: example.com/ballast/v3/internal/reconciler, desc: controllers call domains and not the reverse}
            - {pkg: example.com/ballast/v3/pkg/webhooks, desc: use internal/validation}
    staticcheck:
      dot-import-whitelist: [github.com/onsi/ginkgo/v2, github.com/onsi/gomega]
  exclusions:
    rules:
      - linters: [revive]
        path: _test\.go
        text: dot-imports

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
