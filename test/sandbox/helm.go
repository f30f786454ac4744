package sandbox

import (
	"context"
	"os/exec"

	"example.com/ballast/v3/test/sandbox/assets"
)

// Helm runs Helm against the cluster, and returns its standard output.
func (c *Cluster) Helm(ctx context.Context, args ...string) (string, error) {
	program, err := assets.EnsureHelm(ctx, c.sandbox.progress)
	if err != nil {
		return "", err
	}
	return c.output(exec.CommandContext(ctx, program, args...))
}

// installWithHelm runs `helm install`, and one Pod of the Deployment that it made.
func (c *Cluster) installWithHelm(ctx context.Context, args []string) (*Manager, error) {
	if _, err := c.Kubectl(ctx, certManagerKinds, "create", "--filename=-"); err != nil {
		return nil, err
	}
	if _, err := c.Kubectl(ctx, certManagerKinds, "wait", "--for=condition=Established", "--filename=-"); err != nil {
		return nil, err
	}
	if _, err := c.Helm(ctx, append([]string{"install"}, args...)...); err != nil {
		return nil, err
	}
	if err := c.serveWebhooks(ctx); err != nil {
		return nil, err
	}
	return c.StartPod(ctx)
}
