package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/internal/printable"
	"example.com/ballast/v3/internal/status"
)

type statusFlags struct {
	management
	inNamespace, output string
	everywhere          bool
}

func newStatusCommand() *cobra.Command {
	f := &statusFlags{}
	cmd := &cobra.Command{
		Use:   "status [CLUSTER]",
		Short: "Show the health of the clusters, worst first, or of one from its endpoint to its instances",
		Long: `Show the clusters in a table, worst first, or one cluster as a tree from its endpoint to its instances.
It reads only what Ballast and Cluster API have reported in the management cluster, and needs no AWS credentials.

The exit code is 1 if a cluster is down, failing or degraded, or for an error. Otherwise it is 2 if a cluster's health is
unknown or it is paused, and else 0.`,
		Example: "  ballast status --all-namespaces\n  ballast status -n payments prod\n  ballast status -A -o json",
		Args:    cobra.MaximumNArgs(1),
		RunE:    f.run,
	}
	flags := cmd.Flags()
	f.addFlags(flags)
	flags.StringVarP(&f.inNamespace, "namespace", "n", "", "the namespace to read (default: the context's)")
	flags.BoolVarP(&f.everywhere, "all-namespaces", "A", false, "read every namespace")
	flags.StringVarP(&f.output, "output", "o", "text", "text or json")
	cmd.MarkFlagsMutuallyExclusive("namespace", "all-namespaces")
	return cmd
}

func (f *statusFlags) run(cmd *cobra.Command, args []string) error {
	f.output = strings.ToLower(f.output)
	if f.output != "text" && f.output != "json" {
		return fmt.Errorf("--output is %q: write text or json", f.output)
	}
	key, err := f.key(args)
	if err != nil {
		return err
	}
	kube, err := f.client()
	if err != nil {
		return err
	}
	return f.show(cmd, kube, key, time.Now())
}

func (f *statusFlags) key(args []string) (key client.ObjectKey, err error) {
	key.Namespace = f.inNamespace
	if len(args) > 0 {
		if key.Name = args[0]; len(validation.IsDNS1123Subdomain(key.Name)) > 0 {
			return key, fmt.Errorf("%q is not a Cluster's name: write the name alone, and its namespace with --namespace", key.Name)
		} else if f.everywhere {
			return key, fmt.Errorf("--all-namespaces takes no name: give the namespace of %s with --namespace", key.Name)
		}
	}
	if key.Namespace != "" && len(validation.IsDNS1123Label(key.Namespace)) > 0 {
		return key, fmt.Errorf("--namespace is %q: write the name of one namespace, or give --all-namespaces", key.Namespace)
	}
	if key.Namespace == "" && !f.everywhere {
		key.Namespace, err = f.namespace()
	}
	return key, err
}

func (f *statusFlags) show(cmd *cobra.Command, kube client.Reader, key client.ObjectKey, now time.Time) error {
	fleet, err := status.Read(cmd.Context(), kube, key, now)
	if err != nil {
		return err
	}
	for _, unread := range fleet.Unread {
		cmd.PrintErrf("cannot list %s: %s\n", unread.Kind, printable.Text(unread.Error))
	}
	switch out := cmd.OutOrStdout(); {
	case f.output == "json":
		err = printJSON(cmd, fleet)
	case key.Name != "":
		_, err = fmt.Fprint(out, statusTrees(fleet, now, wantsColour(out)))
	default:
		err = printFleet(out, fleet, key.Namespace, now)
	}
	troubled := lists.Filter(fleet.Clusters, func(c status.Cluster) bool { return c.Health.AtLeast(status.Degraded) })
	switch {
	case err != nil:
		return err
	case len(troubled) > 0:
		return fmt.Errorf("%s in trouble, starting with %s/%s", counted(len(troubled), "cluster"), troubled[0].Namespace, troubled[0].Name)
	case fleet.Health.AtLeast(status.Paused):
		return errUnknown
	}
	return nil
}
