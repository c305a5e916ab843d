package cli

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"berth/internal/app"
	"berth/internal/config"
	"berth/internal/doctor"
	"berth/internal/k8s"
	"berth/internal/kinds"
)

type doctorOptions struct {
	tokenOptions
	kubeconfigs []string
}

func doctorCommand() *cobra.Command {
	var o doctorOptions
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check each cluster, and print the RBAC binding that is missing",
		Long: "Check that each cluster is reachable, that the kubeconfig has the rights Berth uses, and that\n" +
			"impersonation is honoured for --user and for the users and allowed groups of the config file,\n" +
			"whose identity provider is checked too. It changes nothing.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	cmd.Flags().StringArrayVar(&o.kubeconfigs, "kubeconfig", nil, "a kubeconfig file; may be repeated")
	cmd.Flags().StringVar(&o.config, "config", "", "the config file")
	cmd.Flags().StringVar(&o.user, "user", "", "a Kubernetes user whom Berth should be able to act as")
	cmd.Flags().StringArrayVar(&o.groups, "group", nil, "a group of that user; may be repeated")
	return cmd
}

func (o doctorOptions) run(cmd *cobra.Command) error {
	quiet := slog.New(slog.DiscardHandler)
	file, err := config.Open(o.config, quiet)
	if err != nil {
		return err
	}
	cfg := file.Current()
	users, err := o.users(cmd, cfg)
	if err != nil {
		return err
	}
	catalogue, err := kinds.Load(cfg.Kinds...)
	if err != nil {
		return err
	}
	if len(o.kubeconfigs) == 0 {
		o.kubeconfigs = cfg.Kubeconfigs
	}
	registry, err := k8s.Open(k8s.Options{Kubeconfigs: o.kubeconfigs, Logger: quiet})
	if err != nil {
		return err
	}
	defer registry.Close()
	reports := doctor.Examine(cmd.Context(), registry, app.NewClusters(catalogue, cfg.PoolsOf).Workloads, users)
	if cfg.OIDC != nil {
		reports = slices.Insert(reports, 0, doctor.ExamineSignIn(cmd.Context(), cfg.OIDC))
	}
	return printReports(cmd, reports)
}

func (o doctorOptions) users(cmd *cobra.Command, cfg *config.Config) ([]k8s.Caller, error) {
	users := doctor.Users(cfg)
	named, err := o.caller(cmd.Flags().Changed("user"))
	if named.User != "" {
		users = append(users, named)
	}
	return users, err
}

func printReports(cmd *cobra.Command, reports []*doctor.Report) error {
	var unhealthy []string
	for _, report := range reports {
		if _, err := fmt.Fprintln(cmd.OutOrStdout(), report); err != nil {
			return err
		}
		if !report.Healthy() {
			unhealthy = append(unhealthy, report.Title)
		}
	}
	if len(unhealthy) > 0 {
		return fmt.Errorf("a check failed for %s", strings.Join(unhealthy, ", "))
	}
	return nil
}
