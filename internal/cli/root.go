// Package cli is Berth's command line, and the place where its parts are wired together.
package cli

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"
)

// Version is the release. The Makefile reads it here, and a test holds the chart to it. A release build sets it with -ldflags.
var Version = "0.1.0"

// Root is the berth command.
func Root() *cobra.Command {
	root := &cobra.Command{
		Use:          "berth",
		Short:        "Edit how Kubernetes workloads are scheduled, and see where their pods will land first",
		Version:      Version,
		SilenceUsage: true,
	}
	root.AddCommand(serveCommand(), tokenCommand(), doctorCommand(), hashPasswordCommand(), versionCommand())
	return root
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the release, for bug reports",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "berth %s (%s, %s/%s)\n", Version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return err
		},
	}
}
