// Command sandbox runs a sandbox until it is interrupted, and prints how to use it from another terminal.
package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/sandbox"
)

const privateZone = "internal.test"

func main() {
	handOverDir := flag.String("hand-over", "", "Leave the manager to another program, with scripts in this `folder`.")
	flag.Parse()
	if err := run(*handOverDir); err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}

func run(handOverDir string) error {
	ctx, cancel := sandbox.InterruptContext()
	defer cancel()
	s, err := sandbox.Start(ctx, sandbox.Options{
		AWS:           fakeaws.Options{Delays: sandbox.ShortDelays},
		RealInstances: true,
		Progress:      os.Stdout,
	})
	if err != nil {
		if ctx.Err() != nil {
			return nil
		}
		return err
	}
	defer s.Close()

	flavors, err := s.OfferFlavors(ctx)
	if err != nil {
		return err
	}
	script, scriptPath := shellSetup(s, flavors), filepath.Join(s.Dir, "env.sh")
	if err := os.WriteFile(scriptPath, []byte(script), 0o600); err != nil {
		return err
	}
	fmt.Printf("\nThe sandbox is up. In another terminal, run `source %s`, which does this:\n\n%s\n", scriptPath, script)
	fmt.Printf("Then try:\n\n  kubectl apply -f examples/cluster.yaml\n  kubectl get awsclusters --watch\n\n")
	fmt.Printf("Once it has a control plane, reach it through its load balancer:\n\n"+
		"  kubectl get secret demo-kubeconfig -o go-template='{{base64decode .data.value}}' >%[1]s\n"+
		"  HTTPS_PROXY=%[2]s kubectl --kubeconfig %[1]s get nodes\n\n", quote(filepath.Join(s.Dir, "demo.kubeconfig")), s.Proxy.URL())
	fmt.Printf("Or try a flavor of the release (%s), or the default without one:\n\n  %s | kubectl apply -f -\n  ballast status try\n\n",
		strings.Join(lists.Without(flavors.Names, []string{""}), ", "), sandbox.GenerateCommand("try", "flatcar"))
	fmt.Printf("For spec.controlPlaneDNS, there are two hosted zones:\n\n  %s  %s (public)\n  %s  %s (private)\n\n",
		flavors.PublicZoneID, sandbox.PublicZone,
		s.AWS.CreateHostedZone(fakeaws.DefaultAccount, privateZone, true), privateZone)
	if handOverDir == "" {
		fmt.Printf("Ballast's log is %s. ", s.Manager.Log)
	} else if err := handOver(s, script, handOverDir); err != nil {
		return fmt.Errorf("handing the manager over: %w", err)
	}
	fmt.Printf("Changes in AWS appear below. Ctrl-C stops everything.\n\n")
	s.AWS.OnCall(func(call fakeaws.Call) {
		if call.Write {
			fmt.Println(time.Now().Format(time.TimeOnly), sandbox.DescribeCall(call))
		}
	})

	select {
	case <-ctx.Done():
		fmt.Println("\nStopping the sandbox")
		return nil
	case err := <-s.Exited():
		return err
	}
}

// shellSetup returns shell commands that point kubectl, clusterctl, ballast and aws at the sandbox and at nothing else.
func shellSetup(s *sandbox.Sandbox, flavors sandbox.Flavors) string {
	var script strings.Builder
	script.WriteString("unset AWS_PROFILE AWS_DEFAULT_PROFILE AWS_SESSION_TOKEN\n")
	for _, variable := range slices.Concat([]string{"KUBECONFIG=" + s.Management.Kubeconfig}, s.AWS.UserEnv(), flavors.Variables) {
		name, value, _ := strings.Cut(variable, "=")
		fmt.Fprintf(&script, "export %s=%s\n", name, quote(value))
	}
	fmt.Fprintf(&script, "export PATH=\"$PATH\":%s:%s\n", quote(filepath.Dir(s.Kubectl())), quote(s.Bin()))
	return script.String()
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
