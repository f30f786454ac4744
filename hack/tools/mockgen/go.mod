module example.com/ballast/hack/tools/mockgen

go 1.26.0

require (
	github.com/golang/mock v1.6.0 // indirect
	golang.org/x/mod v0.38.0 // indirect
	golang.org/x/sync v0.22.0 // indirect
	golang.org/x/tools v0.48.0 // indirect
)

tool github.com/golang/mock/mockgen
