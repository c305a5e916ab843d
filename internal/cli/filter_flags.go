package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

var errFilterOfNodes = errors.New("--references and --running-on choose workloads; choose nodes with --selector")

// filterFlags choose the objects of a list or of a bulk change.
type filterFlags struct{ selector, references, runningOn string }

func (f *filterFlags) addFlags(cmd *cobra.Command) {
	addSelector(cmd, &f.selector)
	cmd.Flags().StringVar(&f.references, "references", "", "Only workloads with a rule that mentions this label or taint, as `KEY[=VALUE]`")
	cmd.Flags().StringVar(&f.runningOn, "running-on", "", "Only workloads with a pod on a node that matches this `SELECTOR`")
}

func addSelector(cmd *cobra.Command, selector *string) {
	cmd.Flags().StringVarP(selector, "selector", "l", "", "Only objects whose own labels match this `SELECTOR`")
}

func (f *filterFlags) narrows() bool { return *f != filterFlags{} }

func (f *filterFlags) needsWorkloads() bool { return f.references != "" || f.runningOn != "" }
