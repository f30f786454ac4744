package main

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"runtime"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/match"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// enginePatience allows for an engine that is waking up, or is reached through SSH.
const enginePatience = 30 * time.Second

// push sends every architecture to the registry, with the credentials of `docker login` or its like.
func push(ctx context.Context, from folder, tag name.Tag, out io.Writer) error {
	index, err := from.read()
	if err != nil {
		return err
	}
	if err := remote.WriteIndex(tag, index, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
		return fmt.Errorf("pushing %s: %w\nCheck IMAGE, and that you are logged in to %s", tag, err, tag.RegistryStr())
	}
	digest, err := index.Digest()
	if err == nil {
		say(out, "Pushed %s@%s", tag, digest)
	}
	return err
}

// load gives Docker this computer's architecture, as `docker build` would. Having no engine is no error.
// It goes through the docker command, which alone knows the user's contexts.
func load(ctx context.Context, from folder, tag name.Tag, out io.Writer) error {
	index, err := from.read()
	if err != nil {
		return err
	}
	images, err := partial.FindImages(index, match.Platforms(v1.Platform{OS: "linux", Architecture: runtime.GOARCH}))
	if err != nil {
		return err
	}
	const instead = "Nothing was loaded into Docker, since %s. Push with `make image-push`, not with `docker push`."
	if len(images) == 0 {
		say(out, instead, "ARCHITECTURES lacks "+runtime.GOARCH)
		return nil
	}
	probe, cancel := context.WithTimeout(ctx, enginePatience)
	defer cancel()
	if exec.CommandContext(probe, "docker", "version").Run() != nil {
		say(out, instead, "no engine answers")
		return ctx.Err()
	}

	archive, writer := io.Pipe()
	defer func() { _ = archive.Close() }()
	go func() { _ = writer.CloseWithError(tarball.Write(tag, images[0], writer)) }()
	cmd := exec.CommandContext(ctx, "docker", "load")
	cmd.Stdin = archive
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("docker load: %w\n%s", err, output)
	}
	say(out, "Loaded %s into Docker, for linux/%s", tag, runtime.GOARCH)
	return nil
}
