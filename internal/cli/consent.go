package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"berth/internal/problem"
)

// writeOptions are the flags that edit and undo share.
type writeOptions struct {
	dryRun, yes, confirm, deleteStuckPods bool
	reason, batch, waveTimeout            string
	wave                                  int
}

func (o *writeOptions) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&o.dryRun, "dry-run", false, "Show the preview, and write nothing")
	flags.BoolVarP(&o.yes, "yes", "y", false, "Do not ask")
	flags.BoolVar(&o.confirm, "confirm", false, "Allow a write that evicts, preempts or loses pods")
	flags.BoolVar(&o.deleteStuckPods, "delete-stuck-pods", false, "Also delete the pods that their controller would never replace")
	flags.StringVar(&o.reason, "reason", "", "Why, as `TEXT` for the history")
	flags.IntVar(&o.wave, "wave", 0, "In a bulk change, roll out `N` objects at a time (default 10); with 0, write all and wait for none")
	flags.StringVar(&o.waveTimeout, "wave-timeout", "", "Stop a bulk change after this `DURATION` without progress (default 10m)")
}

// prepare refuses at once a write that could never be made, and names the person who makes it.
func (o *writeOptions) prepare(s *session) error {
	_, onTerminal := terminalOf(s.cmd.InOrStdin())
	switch {
	case o.dryRun:
		return nil
	case len(s.from) > 0:
		return errors.New("files are only read; add --dry-run to see the preview, or leave out --from")
	case !o.yes && !onTerminal:
		return errors.New("there is no terminal to ask on, so nothing was written; add --yes to write, or --dry-run to see the preview")
	}
	return s.identify()
}

// identify has histories and records name whom the cluster takes the kubeconfig for.
func (s *session) identify() error {
	if s.server == nil {
		return nil
	}
	cluster, err := s.server.Clusters.Cluster(asKubeconfig, s.cluster)
	if err != nil {
		return err
	}
	defer s.wait().stop()
	name, err := cluster.Self(s.ctx, asKubeconfig)
	// A cluster before 1.28 cannot say, and a proxy may not let it.
	if err != nil && !problem.Is(err, problem.KindNotFound) && !problem.Is(err, problem.Forbidden) {
		return err
	}
	return s.signIn(cmp.Or(name, *s.kube.Impersonate))
}

// previewPrinter keeps standard output for the one JSON document, and still shows the preview to someone who is asked.
func (o *writeOptions) previewPrinter(s *session) *printer {
	switch {
	case s.format == formatText:
		return s.out
	case o.yes || o.dryRun:
		return newPrinter(io.Discard)
	}
	return newPrinter(s.cmd.ErrOrStderr())
}

// consent follows a preview. It is nil if the write may go ahead. A harmful one takes --confirm, or the whole word yes.
func (o *writeOptions) consent(s *session, shown *printer, question string, harmful bool) error {
	if err := shown.Flush(); err != nil {
		return err
	}
	unconfirmed := harmful && !o.confirm
	if o.yes && unconfirmed {
		return failed("this needs confirmation, so nothing was written; add --confirm to allow it")
	}
	if o.yes {
		return nil
	}
	choices := "[y/N]"
	if unconfirmed {
		choices = "Type yes to confirm:"
	}
	s.cmd.PrintErrf("\n%s %s ", harmless(question), choices)
	answer, _ := bufio.NewReader(s.cmd.InOrStdin()).ReadString('\n') // no answer is a no
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer == "yes" || answer == "y" && !unconfirmed {
		return nil
	}
	return failed("nothing was written")
}

// notWritten tells a write that the cluster's state has overtaken from one that Berth could not make.
func notWritten(err error) error {
	if problem.Is(err, problem.Conflict) || problem.Is(err, problem.NeedsConfirmation) {
		return failure{fmt.Sprint(err)}
	}
	return err
}
