package cli

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"berth/internal/auth"
	"berth/internal/config"
	"berth/internal/k8s"
)

type tokenOptions struct {
	user, config string
	groups       []string
	ttl          time.Duration
}

func tokenCommand() *cobra.Command {
	var o tokenOptions
	cmd := &cobra.Command{
		Use:   "token",
		Short: "Print a bearer token",
		Long: "Print a bearer token for a Berth that has the same signing key.\n" +
			"It acts as the kubeconfig's own identity or, with --user, as that Kubernetes user.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	cmd.Flags().StringVar(&o.user, "user", "", "the Kubernetes user to act as")
	cmd.Flags().StringArrayVar(&o.groups, "group", nil, "a group of that user; may be repeated")
	cmd.Flags().DurationVar(&o.ttl, "ttl", 12*time.Hour, "how long the token lasts; the config file's sessionTTL replaces the default")
	cmd.Flags().StringVar(&o.config, "config", "", "the config file")
	return cmd
}

func (o tokenOptions) run(cmd *cobra.Command) error {
	caller, err := o.caller(cmd.Flags().Changed("user"))
	if err != nil {
		return err
	}
	cfg, err := config.Open(o.config, slog.Default())
	if err != nil {
		return err
	}
	if !cmd.Flags().Changed("ttl") {
		o.ttl = cfg.Current().SessionTTL
	}
	if o.ttl <= 0 {
		return errors.New("--ttl must be more than zero")
	}
	key, err := auth.LoadKey()
	if err != nil {
		return err
	}
	grant, err := auth.New(key, cfg, nil, nil).Issue(caller, o.ttl)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), grant.Token)
	return err
}

func (o tokenOptions) caller(named bool) (k8s.Caller, error) {
	caller := k8s.Caller{User: strings.TrimSpace(o.user), AsKubeconfig: !named}
	if named && caller.User == "" {
		return k8s.Caller{}, errors.New("--user is empty; leave the flag out to act as the kubeconfig's own identity")
	}
	if !named && len(o.groups) > 0 {
		return k8s.Caller{}, errors.New("--group needs --user")
	}
	for _, group := range o.groups {
		caller.Groups = append(caller.Groups, strings.TrimSpace(group))
	}
	return caller, nil
}
