// Command ballast is the command-line tool of the Ballast provider.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"example.com/ballast/v3/internal/printable"
	"example.com/ballast/v3/internal/version"
)

func main() {
	os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// run returns the exit code.
func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:           "ballast",
		Short:         "Set up and inspect Ballast, a Cluster API provider for AWS",
		Version:       version.String(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(newIAMCommand(), newStatusCommand(), newLintCommand(), newDoctorCommand(), newPlanCommand(), newOrphansCommand(), newTakeoverCommand(), newMoveCommand(), newMigrateCommand(), newVersionCommand())
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w: see %q", err, cmd.CommandPath()+" --help")
	})
	if err := root.Execute(); errors.Is(err, errChanges) || errors.Is(err, errWarnings) || errors.Is(err, errUnknown) {
		return 2
	} else if err != nil {
		_, _ = fmt.Fprintln(stderr, "ballast:", printable.Lines(err.Error()))
		return 1
	}
	return 0
}

func printJSON[T any](cmd *cobra.Command, value T) error {
	encoded, err := json.MarshalIndent(value, "", "  ")
	if err == nil {
		_, err = cmd.OutOrStdout().Write(append(printable.JSON(encoded), '\n'))
	}
	return err
}
