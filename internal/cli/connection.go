package cli

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/klog/v2"

	"berth/internal/app"
	"berth/internal/client"
	"berth/internal/k8s"
)

// tokenVariable holds the token for --berth. A flag would show it to every user of the machine.
const tokenVariable = "BERTH_TOKEN"

// A connection holds the flags that say which Berth to ask, and about which cluster.
type connection struct {
	kube      *genericclioptions.ConfigFlags
	kubeFlags *pflag.FlagSet
	berth     string
	from      []string
	config    string
	// format is the value of --output.
	format string
	// allNamespaces and allContexts are flags of some commands.
	allNamespaces, allContexts bool
}

// The values of --output.
const (
	formatText  = "text"
	formatJSON  = "json"
	formatSARIF = "sarif"
)

// shownKubeFlags are in --help. kubectl's other flags work too.
var shownKubeFlags = []string{"kubeconfig", "context", "namespace", "as", "as-group"}

// addConnection gives a command the connection's flags, and --output with the formats, of which the first is the default.
func addConnection(cmd *cobra.Command, formats ...string) *connection {
	c := &connection{kube: genericclioptions.NewConfigFlags(true), kubeFlags: pflag.NewFlagSet("kubeconfig", pflag.ContinueOnError)}
	c.kube.CacheDir, c.kube.Timeout = nil, nil // Berth keeps nothing on disk, and has its own time limits
	c.kube.AddFlags(c.kubeFlags)
	c.kubeFlags.VisitAll(func(flag *pflag.Flag) { flag.Hidden = !slices.Contains(shownKubeFlags, flag.Name) })
	flags := cmd.Flags()
	flags.AddFlagSet(c.kubeFlags)
	flags.StringVar(&c.berth, "berth", "", "Ask the Berth at this `URL`, with the token in $"+tokenVariable)
	flags.StringArrayVar(&c.from, "from", nil, "Read the cluster from the files at this `PATH`, and connect to nothing; repeatable")
	flags.StringVar(&c.config, "config", "", "Berth's config `FILE`, for its pools, kinds and presets")
	addChoice(cmd, &c.format, "output", "o", "Output format", formats...)
	complete(cmd, "context", c.completeContexts)
	complete(cmd, "namespace", c.completeNamespaces)
	return c
}

func (c *connection) addAllNamespaces(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&c.allNamespaces, "all-namespaces", "A", false, "In all namespaces")
}

// run makes a command's RunE of its work.
func (c *connection) run(work func(s *session, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		s, err := c.open(cmd)
		if err != nil {
			return err
		}
		err = work(s, args)
		return cmp.Or(s.out.Flush(), err)
	}
}

// open gives a session that is never closed: the process ends without waiting for its watches.
func (c *connection) open(cmd *cobra.Command) (*session, error) {
	s := &session{
		connection: c, cmd: cmd, ctx: cmd.Context(), out: newPrinter(cmd.OutOrStdout()),
		cluster: *c.kube.Context, namespace: strings.TrimSpace(*c.kube.Namespace),
	}
	err := refuseWith(cmd, "all-contexts", "context")
	switch flags := cmd.Flags(); {
	case err != nil:
	case flags.Changed("berth"):
		if err = cmp.Or(c.refuseKubeFlags("berth", "context", "namespace"), refuseWith(cmd, "berth", "from", "config")); err == nil {
			err = s.openRemote()
		}
	case flags.Changed("from"):
		if err = c.refuseKubeFlags("from", "namespace"); err == nil {
			err = s.openInProcess(app.Options{From: c.from, Stdin: cmd.InOrStdin()})
		}
	default:
		var contexts []k8s.Context
		if contexts, err = c.contexts(); err == nil {
			s.cluster, s.namespace = contexts[0].Name, contexts[0].Namespace
			err = s.openInProcess(app.Options{Contexts: contexts})
		}
	}
	if err != nil {
		return nil, err
	}
	return s, s.findCluster()
}

// refuseKubeFlags refuses those of kubectl's flags that would not be heeded: --as must never be ignored.
func (c *connection) refuseKubeFlags(with string, but ...string) (err error) {
	c.kubeFlags.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && !slices.Contains(but, flag.Name) {
			err = fmt.Errorf("--%s does not go with --%s", flag.Name, with)
		}
	})
	return err
}

// refuseWith refuses other flags beside one that is set.
func refuseWith(cmd *cobra.Command, flag string, others ...string) error {
	if i := slices.IndexFunc(others, cmd.Flags().Changed); i >= 0 && cmd.Flags().Changed(flag) {
		return fmt.Errorf("--%s does not go with --%s", others[i], flag)
	}
	return nil
}

func (s *session) openRemote() (err error) {
	token := strings.TrimSpace(os.Getenv(tokenVariable))
	if s.client, err = client.Remote(s.berth, strings.TrimPrefix(token, "Bearer ")); err != nil {
		return fmt.Errorf("--berth: %w", err)
	}
	if token == "" {
		return errors.New("--berth needs a token in " + tokenVariable + "; berth token makes one")
	}
	return nil
}

func (s *session) openInProcess(options app.Options) (err error) {
	collectRarely()
	options.Config, options.Version, options.Log = s.config, Version, slog.New(slog.DiscardHandler)
	options.Key = []byte(rand.Text() + rand.Text())
	options.LocalRecords = true // a server's config file may name a context that this command does not have
	klog.SetSlogLogger(options.Log)
	if s.server, err = app.NewServer(options); err != nil {
		return err
	}
	s.server.NoTimeout = true
	handler, err := s.server.Handler()
	if err != nil {
		return err
	}
	s.client = client.InProcess(handler, s.server.Config.Current().BasePath)
	return s.signIn("")
}
