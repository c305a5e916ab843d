package cli

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"k8s.io/klog/v2"

	"berth/internal/api"
	"berth/internal/auth"
	"berth/internal/bulk"
	"berth/internal/config"
	"berth/internal/editor"
	"berth/internal/inventory"
	"berth/internal/k8s"
	"berth/internal/kinds"
	"berth/internal/metrics"
	"berth/internal/placement"
)

// serveFlags override the config file.
type serveFlags struct {
	kubeconfigs []string
	listen      string
	config      string
	readOnly    bool
}

func serveCommand() *cobra.Command {
	var flags serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the API and the UI",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			context.AfterFunc(ctx, stop) // a second signal ends the process at once
			return serve(ctx, cmd, flags)
		},
	}
	cmd.Flags().StringArrayVar(&flags.kubeconfigs, "kubeconfig", nil,
		"kubeconfig `FILE`, repeatable (default $KUBECONFIG, else ~/.kube/config, else the pod's service account)")
	cmd.Flags().StringVar(&flags.listen, "listen", "", "`HOST:PORT` to listen on (default 127.0.0.1:8080)")
	cmd.Flags().StringVar(&flags.config, "config", "", "config `FILE`")
	cmd.Flags().BoolVar(&flags.readOnly, "read-only", false, "refuse every write")
	return cmd
}

func serve(ctx context.Context, cmd *cobra.Command, flags serveFlags) error {
	log := slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), nil))
	klog.SetSlogLogger(log)
	paceCollector()
	server, err := newServer(flags, log)
	if err != nil {
		return err
	}
	defer server.Clusters.Close()
	return listen(ctx, cmd.OutOrStdout(), server, flags.listen)
}

func newServer(flags serveFlags, log *slog.Logger) (*api.Server, error) {
	file, err := config.Open(flags.config, log)
	if err != nil {
		return nil, err
	}
	settings := file.Current()
	key, err := auth.LoadKey()
	if err != nil {
		return nil, err
	}
	catalogue, err := kinds.Load(settings.Kinds...)
	if err != nil {
		return nil, fmt.Errorf("load the kinds: %w", err)
	}
	if len(flags.kubeconfigs) == 0 {
		flags.kubeconfigs = settings.Kubeconfigs
	}
	clusters, err := k8s.Open(k8s.Options{Kubeconfigs: flags.kubeconfigs, Cacheable: catalogue.IsWorkload, Logger: log})
	if err != nil {
		return nil, err
	}
	records, err := openStore(settings, clusters)
	if err != nil {
		return nil, err
	}
	server := &api.Server{
		Config:    file,
		Auth:      auth.New(key, file, whoami(clusters)),
		Clusters:  clusters,
		Editor:    &editor.Editor{Clusters: clusters, Catalogue: catalogue, Version: Version, ReadOnly: flags.readOnly || settings.ReadOnly, Audit: log},
		Workloads: inventory.NewWorkloads(catalogue),
		Log:       log,
	}
	server.Metrics = metrics.New(Version, clusters)
	server.Editor.Count = server.Metrics.Wrote
	server.Editor.Pools = func(cluster string) []placement.Pool { return file.Current().PoolsOf(cluster) }
	server.Bulk = &bulk.Service{Editor: server.Editor, Workloads: server.Workloads, Store: records, Log: log}
	return server, nil
}

func whoami(clusters *k8s.Registry) auth.Whoami {
	return func(ctx context.Context, name, token string) (string, []string, error) {
		cluster, err := clusters.Cluster(k8s.Caller{Token: token, Cluster: name}, name)
		if err != nil {
			return "", nil, err
		}
		return cluster.Whoami(ctx, token)
	}
}
