# For Cluster API's own Tiltfile: list this folder under provider_repos, and aws under enable_providers.
name: aws
config:
  image: example.com/ballast/manager
  label: Ballast
  go_main: . # The default, main.go, would leave out flags.go.
  live_reload_deps: [main.go, flags.go, go.mod, go.sum, api, controllers, exp, internal, pkg]
