# The sandbox under Tilt, with no container. A save rebuilds and restarts only the manager; the management cluster and
# the fake AWS keep their state. Start it with `make tilt`.
version_settings(check_updates=False)
analytics_settings(enable=False)

# The sandbox leaves its scripts here, and env.sh last.
state = "bin/dev"

local_resource(
    "sandbox",
    cmd="rm -rf {0} && make sandbox-programs bin/clusterctl bin/ballast && go build -o bin/sandbox ./test/sandbox/cmd/sandbox".format(state),
    serve_cmd=["bin/sandbox", "-hand-over", state],
    readiness_probe=probe(period_secs=1, exec=exec_action(["test", "-f", state + "/env.sh"])),
)

local_resource(
    "manager",
    cmd="make build",
    serve_cmd=["sh", state + "/manager.sh"],
    # A restarted sandbox writes a new manager.sh, and so restarts the manager.
    deps=read_yaml("tilt-provider.yaml")["config"]["live_reload_deps"] + [state + "/manager.sh"],
    ignore=["**/*_test.go", "**/testdata"],
    resource_deps=["sandbox"],
    readiness_probe=probe(period_secs=1, exec=exec_action(["sh", state + "/ready.sh"])),
)

kubectl = ". ./{0}/env.sh && kubectl ".format(state)

# This passes only if the API server reaches the webhooks of the manager that Tilt runs.
local_resource("admission", cmd=kubectl + "apply --dry-run=server -f examples/cluster.yaml", resource_deps=["manager"])

local_resource(
    "example cluster",
    cmd=kubectl + "apply -f examples/cluster.yaml",
    resource_deps=["manager"],
    auto_init=False,
    trigger_mode=TRIGGER_MODE_MANUAL,
)
