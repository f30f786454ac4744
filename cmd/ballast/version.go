package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"example.com/ballast/v3/internal/version"
)

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), "ballast version", version.String())
			return err
		},
	}
}
