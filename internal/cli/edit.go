package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"berth/internal/api"
	"berth/internal/client"
	"berth/internal/editor"
	"berth/internal/patch"
	"berth/internal/problem"
)

type editOptions struct {
	writeOptions
	editInput
	filterFlags
	all bool
}

func editCommand() *cobra.Command {
	var o editOptions
	cmd := &cobra.Command{
		Use:   "edit (KIND/NAME | [KIND] -l SELECTOR | [KIND] -A) RULES",
		Short: "Change scheduling rules, after a preview",
		Long: "Show what a change of rules would do, ask, and make it in one write. A rule flag can be repeated, and a\n" +
			"trailing - removes the rule. With a filter, -A or --all, many objects are changed in waves, as one batch.",
		Example: `  berth edit deploy/web --tolerate spot=true:NoSchedule --require 'pool in (spot)' --max-unavailable 25%
  berth edit deploy/web --tolerate spot- --require pool- --dry-run
  berth edit sts/db --spread topology.kubernetes.io/zone --anti-affinity kubernetes.io/hostname:100
  berth edit deploy/web --preset run-on-pool --param label=pool=gpu --param taint=gpu=true:NoSchedule
  berth edit node/worker-1 --taint repair=true:NoSchedule --cordon
  berth edit -A --references pool=old --preset move-pool --param fromLabel=pool=old --param toLabel=pool=new
  berth edit -n shop -l tier=front --preset spread-zones-soft --wave 2 --reason 'zone drill' --yes`,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	o.editInput.addFlags(cmd)
	o.writeOptions.addFlags(cmd)
	o.filterFlags.addFlags(cmd)
	flags.BoolVar(&o.all, "all", false, "Change every workload of the namespace, or every node")
	flags.StringVar(&o.batch, "batch", "", "Resume the incomplete batch with this `ID`")
	c := addConnection(cmd, formatText, formatJSON)
	c.addAllNamespaces(cmd)
	complete(cmd, "preset", c.completePresets)
	complete(cmd, "batch", c.completeBatches)
	cmd.ValidArgsFunction, cmd.RunE = c.completeObjects, c.run(o.run)
	return cmd
}

func (o *editOptions) run(s *session, args []string) error {
	kind, name, err := splitName(args)
	many := o.narrows() || o.all || s.allNamespaces
	switch resumes := s.cmd.Flags().Changed("batch"); {
	case err != nil:
		return err
	case resumes && (many || kind != "" || !o.isEmpty()):
		return errors.New("--batch resumes a batch with its own objects and rules; name no others")
	case resumes:
		return o.rerunBatch(s, "apply")
	case many == (name != ""):
		return errors.New("either name one object, as in deploy/web, or choose many with -l, -A or --all")
	case o.isEmpty() && (many || !o.deleteStuckPods):
		return errors.New("give a rule to add or remove; see " + s.cmd.CommandPath() + " --help")
	}
	if err := o.prepare(s); err != nil {
		return err
	}
	s.loadAhead()
	edits, err := o.edits(s, many)
	if err != nil {
		return err
	}
	if many {
		return o.editMany(s, kind, edits)
	}
	t, err := s.findTarget(args)
	if err != nil {
		return err
	}
	return o.editOne(s, t, edits)
}

func (o *editOptions) editOne(s *session, t editor.Target, edits []patch.Edit) error {
	before, err := s.scheduling(t)
	if err != nil {
		return err
	}
	result, data, err := s.preview(t, query("basis", before.Basis, "deleteStuckPods", o.deleteStuckPods), edits)
	if problem.Is(err, problem.RuleNotFound) || problem.Is(err, problem.Ambiguous) {
		return fmt.Errorf("%w\nIts rules and templates: %s", err, s.commandOn("get", t))
	} else if err != nil {
		return notWritten(err)
	}
	shown := o.previewPrinter(s)
	shown.line("%s: %s", paint(bold, describeTarget(t)), result.Summary)
	shown.printDraft(result.Draft, len(before.Templates) > 1)
	if result.Changed {
		shown.printPlacement(&result.Preview)
		shown.printWarnings(result.Warnings, result.Summary)
		s.printFixes(shown, t, result.Fixes, edits)
	}
	for i, edit := range edits {
		if edit.All && len(edit.Rule) > 0 && !slices.ContainsFunc(result.Draft, func(row patch.DraftRow) bool { return slices.Contains(row.Edits, i) }) {
			s.warn("no row of the %s matches %s, so none is removed", sectionTitle(edit.Section), ruleInWords(edit.Section, edit.Rule))
		}
	}
	request := client.Request{Path: actionPath(t, "edit_scheduling"), Body: api.Edits{Edits: edits}}
	written, err := o.write(s, previewedWrite{t, request, before.Basis, shown, &result.Result, data})
	if written != nil && written.Changed && s.format == formatText {
		s.out.line("To take it back: %s", s.commandOn("undo", t))
	}
	return err
}
