# Written for GNU Make 3.81, which macOS ships.

SHELL := /bin/bash
.DEFAULT_GOAL := help
.DELETE_ON_ERROR:
.NOTPARALLEL:

MANIFEST ?= examples/cluster.yaml
VERSION ?= $(shell cat internal/version/VERSION)
IMAGE ?= example.com/ballast/manager:$(VERSION)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
ARCHITECTURES ?= amd64 arm64
RELEASE_DIR ?= out
# The commit that later trees must stay compatible with. Only the record-* targets need it in the git history.
RELEASED ?= f952b92

##@ Try it

.PHONY: demo
demo: ## Show a cluster's whole life on a fake AWS (MANIFEST=file for your own)
	@hack/build-quickly.sh ./test/demo bin/demo
	@exec bin/demo "$(MANIFEST)"

.PHONY: sandbox
sandbox: ## Run a management cluster, Ballast and a fake AWS until Ctrl-C
	@hack/build-quickly.sh ./test/sandbox/cmd/sandbox bin/sandbox bin/clusterctl
	@exec bin/sandbox

##@ Develop

.PHONY: build
build: ## Build the manager into bin/manager
	@echo "Building the manager (minutes the first time, then seconds)"
	@go build -o bin/manager .

.PHONY: bin/ballast
bin/ballast:
	@go build -o $@ ./cmd/ballast

.PHONY: bin/demo
bin/demo:
	@go build -o $@ ./test/demo

.PHONY: bin/sandbox
bin/sandbox:
	@go build -o $@ ./test/sandbox/cmd/sandbox

.PHONY: tilt
tilt: ## Run the sandbox under Tilt, which restarts the manager on every save
	@exec hack/tilt.sh up

.PHONY: generate
generate: bin/controller-gen bin/crd-ref-docs bin/mockgen ## Regenerate deep copies, mocks, CRDs, RBAC, webhook configuration, the PrometheusRule and docs/api.md
	go run ./hack/narrow
	bin/mockgen -package mocks -destination test/mocks/zz_generated.mocks.go example.com/ballast/v3/pkg/cloud EC2,ELB,ELBv2,Route53,AutoScaling,STS,Secrets,Parameters,S3
	bin/mockgen -package mocks -destination test/mocks/zz_generated.awsapi.go example.com/ballast/v3/internal/awsapi Networks,Hosts
	bin/controller-gen object paths=./api/... paths=./exp/api/...
	bin/controller-gen crd paths=./api/... paths=./exp/api/... output:crd:dir=config/crd/bases
	bin/controller-gen crd:maxDescLen=0 $(foreach api,core addons bootstrap controlplane,paths=sigs.k8s.io/cluster-api/api/$(api)/...) \
		output:crd:dir=internal/crdschema/generated
	go run ./hack/enums
	hack/prometheusrule.sh
	bin/controller-gen rbac:roleName=manager-role webhook paths=./... \
		output:rbac:dir=config/rbac output:webhook:dir=config/webhook
	bin/crd-ref-docs --log-level=error --source-path=. --config=hack/apidocs/config.yaml --renderer=markdown \
		--templates-dir=hack/apidocs/templates --output-path=docs/api.md

.PHONY: record-api
record-api: bin/apicheck ## Record the API of the commit RELEASED, for verify-api
	hack/with-release.sh "$(RELEASED)" sh -c 'bin/apicheck record "$$RELEASED_TREE" hack/released hack/runtimeapi/main.go'

.PHONY: record-upgrade
record-upgrade: bin/kustomize bin/cluster-api-core.yaml ## Record what the manager of the commit RELEASED leaves, for test-upgrade
	hack/with-release.sh "$(RELEASED)" go run ./test/upgrade/record "$(RELEASED)" test/upgrade/testdata/released.yaml

.PHONY: record-iam
record-iam: ## Record the IAM actions that the policies of the commit RELEASED allow, for test/world
	hack/with-release.sh "$(RELEASED)" test/world/testdata/record-iam.sh

.PHONY: help
help: ## List these targets
	@awk -F ':.*## ' '/^##@/ { printf "\n%s\n", substr($$0, 5) } /^[a-z0-9-]+:.*## / { printf "  make %-18s %s\n", $$1, $$2 }' Makefile

##@ Release

.PHONY: release
release: release-manifests ## Build a whole release into out/ (VERSION, IMAGE, PLATFORMS)
	@hack/release-tool.sh "$(RELEASE_DIR)" "$(VERSION)" $(PLATFORMS)
	@hack/release-checksums.sh "$(RELEASE_DIR)"

.PHONY: release-manifests
release-manifests: bin/kustomize ## Build only the manifests: for clusterctl, Helm and the Cluster API Operator
	@hack/release-manifests.sh "$(RELEASE_DIR)" "$(VERSION)" "$(IMAGE)"

image-folder = $(RELEASE_DIR)/image/$(VERSION)

.PHONY: image
image: bin/image ## Build the manager's image into out/, and load it into Docker if that runs (VERSION, IMAGE, ARCHITECTURES)
	@bin/image build --folder="$(image-folder)" --image="$(IMAGE)" --version="$(VERSION)" --source="$(SOURCE_URL)" $(ARCHITECTURES)
	@bin/image load --folder="$(image-folder)" --image="$(IMAGE)"

.PHONY: image-push
image-push: bin/image ## Push what `make image` built, for all its architectures (VERSION, IMAGE)
	@bin/image push --folder="$(image-folder)" --image="$(IMAGE)"

##@ Check

.PHONY: test
test: test-unit test-upgrade test-lifecycle ## Run before a commit: unit and API-server tests, the upgrade, and one cluster's life

.PHONY: test-all
test-all: test-unit test-upgrade test-bootscript test-iam test-alerts test-chart test-e2e test-unit-race test-race test-tilt test-aws-sandbox ## Run every test, but not soak, bench, test-boot or test-aws

# Tests that start programs must not come from Go's test cache, which cannot see those programs,
# and -p 1 keeps two API servers from starving each other on a small machine.
.PHONY: test-unit
test-unit: bin/kustomize ## Run the unit and API-server tests
	go test -count=1 -p 1 ./...
	go test -C hack/tools/apicheck -count=1 .
	go test -C hack/tools/image -count=1 .

# These suites run the product's goroutines in the test's own process, where the race detector can see them.
RACE_PACKAGES ?= ./controllers/... ./exp/... ./internal/... ./pkg/... ./test/fakeaws/...

.PHONY: test-unit-race
test-unit-race: ## Run the in-process suites with the race detector (RACE_PACKAGES)
	go test -race -timeout 30m $(RACE_PACKAGES)
	go test -race ./test/faults -rapid.checks=12 -sweep.every=997 # a small share, since they reconcile one object at a time

# All end-to-end specs take over an hour on two cores, which is where Ginkgo would stop them.
e2e = go test -count=1 -timeout 4h -tags e2e $(1) -v -ginkgo.timeout=4h -ginkgo.v -ginkgo.fail-on-empty -ginkgo.fail-on-pending

.PHONY: test-upgrade
test-upgrade: core-programs ## Check that the manager picks up what the released one left
	$(call e2e,./test/upgrade)

.PHONY: test-lifecycle
test-lifecycle: core-programs ## Run the end-to-end specs of one cluster's life
	$(call e2e,./test/e2e) -ginkgo.label-filter=lifecycle

.PHONY: test-e2e-ci
test-e2e-ci: sandbox-programs bin/clusterctl bin/ballast ## Run the further end-to-end specs that CI has time for
	$(call e2e,./test/e2e) -ginkgo.label-filter=ci

.PHONY: test-e2e
test-e2e: sandbox-programs bin/clusterctl bin/ballast ## Run all end-to-end specs (FOCUS=regexp for some of them)
	$(call e2e,./test/e2e) -ginkgo.focus="$(FOCUS)"

.PHONY: test-race
test-race: core-programs ## Run thirty machines at once through a manager built with the race detector
	go build -race -o bin/manager-race .
	BALLAST_MANAGER=manager-race $(call e2e,./test/e2e) -ginkgo.focus="Thirty control-plane machines"

.PHONY: test-bootscript
test-bootscript: ## Run the instances' boot script with the real aws command
	go test -count=1 -tags e2e ./test/bootscript

.PHONY: test-iam
test-iam: ## Judge the IAM policies with a simulator, and the stacks with cfn-lint
	$(call e2e,./test/iamsim)

.PHONY: test-alerts
test-alerts: ## Test the alert rules with promtool
	$(call e2e,./test/alerts)

.PHONY: test-chart
test-chart: bin/kustomize bin/clusterctl ## Lint and render the chart with Helm, and compare it with what clusterctl installs
	$(call e2e,./test/chart)

.PHONY: judge-iam
judge-iam: ## Judge the requests of an end-to-end run again, under this tree's policies (RECORDING)
	go run ./test/iamsim/cmd/judge "$(RECORDING)"

# Assigned here so that they come from the command line, and never from the environment.
TEST_ACCOUNT :=
TEST_REGION :=
TEST_PROFILE :=
TEST_FLAGS :=

.PHONY: test-aws
test-aws: aws-programs ## Costs money: take the default template through its life on AWS (TEST_ACCOUNT, TEST_REGION, TEST_PROFILE)
	@exec bin/test-aws --account="$(TEST_ACCOUNT)" --region="$(TEST_REGION)" --profile="$(TEST_PROFILE)" $(TEST_FLAGS)

.PHONY: test-aws-sandbox
test-aws-sandbox: aws-programs ## Run test-aws against the sandbox's fake AWS, for free (FOCUS)
	$(call e2e,./test/aws) -ginkgo.focus="$(FOCUS)"

.PHONY: aws-programs
aws-programs: sandbox-programs bin/clusterctl bin/ballast
	@go build -o bin/test-aws ./test/aws

.PHONY: test-boot
test-boot: sandbox-programs ## Boot the user data with real cloud-init and kubeadm (Linux, as root; FOCUS=regexp)
	$(call e2e,./test/boot) -ginkgo.focus="$(FOCUS)"

HISTORIES ?= 10000

.PHONY: soak
soak: ## Run the fault proofs in full (HISTORIES, SEED)
	go test -c -o bin/faults.test ./test/faults
	@hack/soak.sh bin/faults.test "$(HISTORIES)" $(SEED)

.PHONY: test-tilt
test-tilt: sandbox-programs ## Check that the Tiltfile brings the sandbox and the manager up
	hack/tilt.sh ci --port 0 --timeout 20m

.PHONY: bench
bench: core-programs ## Measure the manager with 500 and 5,000 clusters (Linux, 16 GB; BENCH_FLAGS=--help)
	@go build -o bin/bench ./test/bench
	@exec bin/bench $(BENCH_FLAGS)

.PHONY: lint
lint: bin/golangci-lint ## Run golangci-lint on all code, tests included
	bin/golangci-lint run ./...
	cd hack/tools/apicheck && "$(CURDIR)/bin/golangci-lint" run .
	cd hack/tools/image && "$(CURDIR)/bin/golangci-lint" run .

.PHONY: vet
vet: ## Run go vet on all code, tests included
	go vet -tags e2e ./...
	go vet -C hack/tools/apicheck .
	go vet -C hack/tools/image .

.PHONY: verify
verify: verify-generated verify-api ## Run both checks below

.PHONY: verify-generated
verify-generated: bin/controller-gen bin/crd-ref-docs ## Fail if a generated file is stale
	@hack/verify-generated.sh

.PHONY: verify-api
verify-api: bin/apicheck build bin/ballast ## Fail if the released Go API, CRDs, flags, commands or metrics are broken
	@bin/apicheck verify . hack/released hack/runtimeapi/main.go

# A sandbox needs the kubeadm managers only if its instances boot.
.PHONY: core-programs sandbox-programs
core-programs: build bin/kustomize bin/cluster-api-core.yaml
sandbox-programs: core-programs bin/cluster-api-bootstrap.yaml bin/cluster-api-control-plane.yaml

# Each tool is pinned by a module of its own under hack/tools, and is rebuilt when that changes.

pins = hack/tools/$(1)/go.mod hack/tools/$(1)/go.sum

define build-tool
@echo "Building $@ (once)"
@go build -C $(<D) -o "$(CURDIR)/$@" $(1)
@touch $@
endef

bin/apicheck: $(call pins,apicheck) $(wildcard hack/tools/apicheck/*.go)
	$(call build-tool,.)

bin/image: $(call pins,image) $(wildcard hack/tools/image/*.go)
	$(call build-tool,.)

bin/controller-gen: $(call pins,controller-gen)
	$(call build-tool,sigs.k8s.io/controller-tools/cmd/controller-gen)

bin/crd-ref-docs: $(call pins,crd-ref-docs)
	$(call build-tool,github.com/elastic/crd-ref-docs)

bin/mockgen: $(call pins,mockgen)
	$(call build-tool,github.com/golang/mock/mockgen)

bin/kustomize: $(call pins,kustomize)
	$(call build-tool,sigs.k8s.io/kustomize/kustomize/v5)

bin/golangci-lint: $(call pins,golangci-lint)
	$(call build-tool,github.com/golangci/golangci-lint/v2/cmd/golangci-lint)

bin/cluster-api-core: $(call pins,cluster-api)
	$(call build-tool,sigs.k8s.io/cluster-api/core)

bin/cluster-api-bootstrap: $(call pins,cluster-api)
	$(call build-tool,sigs.k8s.io/cluster-api/bootstrap/kubeadm)

bin/cluster-api-control-plane: $(call pins,cluster-api)
	$(call build-tool,sigs.k8s.io/cluster-api/controlplane/kubeadm)

bin/clusterctl: $(call pins,cluster-api)
	$(call build-tool,sigs.k8s.io/cluster-api/cmd/clusterctl)

components = @bin/kustomize build "$$(go list -C hack/tools/cluster-api -m -f '{{.Dir}}' sigs.k8s.io/cluster-api)/$(1)/config/default" >$@

bin/cluster-api-core.yaml: bin/cluster-api-core bin/kustomize
	$(call components,core)

bin/cluster-api-bootstrap.yaml: bin/cluster-api-bootstrap bin/kustomize
	$(call components,bootstrap/kubeadm)

bin/cluster-api-control-plane.yaml: bin/cluster-api-control-plane bin/kustomize
	$(call components,controlplane/kubeadm)
