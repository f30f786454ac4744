# For those who build with Docker. `make image` does not use this file.
# The build runs on the builder's own platform and cross-compiles, which is far faster than emulation.
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN --mount=type=cache,target=/go/pkg/mod go mod download
COPY . .
ARG TARGETOS
ARG TARGETARCH
ARG VERSION
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -o /manager \
    -ldflags "-s -w -X example.com/ballast/v3/internal/version.stamped=${VERSION:-$(cat internal/version/VERSION)}" .

# This base has certificate authorities, and no shell.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /manager /manager
# A number, so that the kubelet can verify runAsNonRoot.
USER 65532:65532
ENTRYPOINT ["/manager"]
