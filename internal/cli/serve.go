package cli

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"k8s.io/klog/v2"

	"berth/internal/app"
)

// serveFlags override the config file.
type serveFlags struct {
	kubeconfigs []string
	from        []string
	listen      string
	config      string
	readOnly    bool
}

func serveCommand() *cobra.Command {
	var flags serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the API and the UI",
		Example: `  berth serve                          # every context of your kubeconfig
  berth serve --from cluster.yaml      # a snapshot or a dump, read-only`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			context.AfterFunc(ctx, stop) // a second signal ends the process at once
			return serve(ctx, cmd, flags)
		},
	}
	cmd.Flags().StringArrayVar(&flags.kubeconfigs, "kubeconfig", nil,
		"kubeconfig `FILE`, repeatable (default $KUBECONFIG, else ~/.kube/config, else the pod's service account)")
	cmd.Flags().StringArrayVar(&flags.from, "from", nil,
		"read the cluster from a snapshot or other Kubernetes objects at `PATH`, and connect to nothing; repeatable, - for standard input")
	cmd.MarkFlagsMutuallyExclusive("from", "kubeconfig")
	cmd.Flags().StringVar(&flags.listen, "listen", "", "`HOST:PORT` to listen on (default 127.0.0.1:8080)")
	cmd.Flags().StringVar(&flags.config, "config", "", "config `FILE`")
	cmd.Flags().BoolVar(&flags.readOnly, "read-only", false, "refuse every write")
	return cmd
}

func serve(ctx context.Context, cmd *cobra.Command, flags serveFlags) error {
	log := slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), nil))
	klog.SetSlogLogger(log)
	server, err := app.NewServer(app.Options{
		Kubeconfigs: flags.kubeconfigs, From: flags.from, Stdin: cmd.InOrStdin(), Config: flags.config, ReadOnly: flags.readOnly, Version: Version, Log: log,
	})
	if err != nil {
		return err
	}
	defer server.Clusters.Close()
	serving, stopped := context.WithCancel(context.WithoutCancel(ctx)) // requests go on for a while after a signal
	defer stopped()
	server.Auth.FollowSignOuts(serving, log)
	paceCollector(server.Bulk.Busy)
	return listen(ctx, cmd.OutOrStdout(), server, flags.listen)
}
