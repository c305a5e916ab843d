// Package cli is Berth's command line. The commands that ask about a cluster are clients of the API.
package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/spf13/cobra"
)

// Version is the release. The Makefile reads it here, and a test holds the chart to it. A release build sets it with -ldflags.
var Version = "0.2.0"

// Root is the berth command.
func Root() *cobra.Command {
	root := &cobra.Command{
		Use:           "berth",
		Short:         "Edit how Kubernetes workloads are scheduled, and see where their pods will land first",
		Version:       Version,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	addGroup(root, "Ask:", getCommand(), whyCommand(), whatIfCommand(), auditCommand(), checkCommand(), snapshotCommand())
	addGroup(root, "Change:", editCommand(), undoCommand(), historyCommand())
	addGroup(root, "Serve:", serveCommand(), tokenCommand(), doctorCommand(), hashPasswordCommand())
	root.AddCommand(versionCommand())
	if strings.HasPrefix(filepath.Base(os.Args[0]), "kubectl-") {
		nameAsPlugin(root)
	}
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

// nameAsPlugin makes help and hints say what the user types.
func nameAsPlugin(root *cobra.Command) {
	const name = "kubectl berth"
	root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: name}
	invocation := regexp.MustCompile(`(^|\s)berth ([a-z])`)
	for _, cmd := range root.Commands() {
		cmd.Long = invocation.ReplaceAllString(cmd.Long, "${1}"+name+" $2")
		cmd.Example = invocation.ReplaceAllString(cmd.Example, "${1}"+name+" $2")
	}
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
