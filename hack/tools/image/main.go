// Command image builds the manager's OCI image with no container runtime and no base image, and delivers it.
// It runs in the repository's root.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/google/go-containerregistry/pkg/name"
)

var errUsage = errors.New(`usage:
  image build --folder=FOLDER --image=IMAGE --version=VERSION [--source=URL] ARCHITECTURE...
  image load  --folder=FOLDER --image=IMAGE
  image push  --folder=FOLDER --image=IMAGE`)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "image:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out io.Writer) error {
	if len(args) == 0 {
		return errUsage
	}
	flags := flag.NewFlagSet("image", flag.ContinueOnError)
	dir := flags.String("folder", "", "The folder of the image and its SBOMs.")
	image := flags.String("image", "", "The image's name and tag.")
	version := flags.String("version", "", "The version that the manager and the labels report.")
	source := flags.String("source", "", "The URL of the source code, for a label.")
	if err := flags.Parse(args[1:]); err != nil || *dir == "" {
		return errUsage
	}
	tag, err := name.NewTag(*image)
	if err != nil || strings.Contains(*image, "@") {
		return fmt.Errorf("IMAGE is %q: write a name in lower case with a tag and no digest, such as registry.example.com/ballast/manager:v3.0.0", *image)
	}
	switch args[0] {
	case "build":
		r, err := newRelease(ctx, *version, *source)
		if err != nil {
			return err
		}
		return build(ctx, r, flags.Args(), folder(*dir), out)
	case "load":
		return load(ctx, folder(*dir), tag, out)
	case "push":
		return push(ctx, folder(*dir), tag, out)
	default:
		return errUsage
	}
}

func say(out io.Writer, format string, args ...any) { _, _ = fmt.Fprintf(out, format+"\n", args...) }
