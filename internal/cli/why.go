package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"berth/internal/client"
	"berth/internal/editor"
	"berth/internal/i18n"
	"berth/internal/inventory"
	"berth/internal/kinds"
	"berth/internal/preview"
	"berth/internal/problem"
)

// maxObserved keeps the cluster's own words, which repeat for each pod, to a few lines.
const maxObserved = 3

func whyCommand() *cobra.Command {
	var template string
	cmd := &cobra.Command{
		Use:   "why (KIND/NAME | NAME)",
		Short: "Say why pods are pending or where they can run, and how to fix it",
		Long:  "Say why a workload's pods are pending, or where they can run. Each fix has been simulated, and comes as a command to run.",
		Example: `  berth why deploy/trainer -n ml
  berth why trainer-7d4b9c-x2x9k -n ml
  berth why deploy/trainer -n ml --from cluster.yaml`,
	}
	c := addConnection(cmd, formatText, formatJSON)
	cmd.Flags().StringVar(&template, "template", "", "The `NAME` of one of several pod templates")
	cmd.ValidArgsFunction = c.completeObjects
	cmd.RunE = c.run(func(s *session, args []string) error {
		s.loadAhead()
		t, err := s.findWorkloadOrPod(args)
		if err != nil {
			return err
		}
		err = s.why(t, template)
		if !problem.Is(err, problem.Ambiguous) || s.format == formatJSON {
			return err
		}
		return s.whyEachTemplate(t)
	})
	return cmd
}

// findWorkloadOrPod is findTarget, and also takes the bare name of a workload or a pod.
func (s *session) findWorkloadOrPod(args []string) (editor.Target, error) {
	name, rest, err := splitName(args)
	if err != nil || rest != "" || name == "" {
		return s.findTarget(args)
	}
	list, _, err := callAll[inventory.WorkloadList](s, client.Request{Path: s.path("workloads"), Query: query("ns", s.namespace, "q", name)})
	if err != nil && !problem.Is(err, problem.Forbidden) {
		return editor.Target{}, err
	}
	var named []string
	t := editor.Target{Cluster: s.cluster, Group: kinds.CoreGroup, Version: "v1", Kind: "Pod", Namespace: s.namespace, Name: name}
	for _, w := range cmp.Or(list, &inventory.WorkloadList{}).Rows {
		if w.Name == name {
			t.Group, t.Version, t.Kind, named = w.Group, w.Version, w.Kind, append(named, objectName(w.Kind, name))
		}
	}
	if len(named) > 1 {
		return t, fmt.Errorf("%q can mean %s; write one of those", name, strings.Join(named, " or "))
	}
	if len(named) == 0 {
		if _, _, err := s.getScheduling(t); problem.Is(err, problem.NotFound) {
			missing := problem.Error{Reason: problem.NotFound, Msg: i18n.Raw(fmt.Sprintf("there is no workload or pod named %q", name))}
			return t, s.suggest(editor.Target{Namespace: s.namespace, Name: name}, &missing)
		}
	}
	return t, nil
}

func (s *session) why(t editor.Target, template string) error {
	if t.Group == kinds.CoreGroup && t.Kind == "Node" {
		return errors.New("why takes a workload or a pod; for a node, see " + s.commandLine(t.Cluster, "whatif", "--drain", "node/"+t.Name))
	}
	result, data, err := s.preview(t, query("template", template), nil)
	if err != nil {
		return s.suggest(t, err)
	}
	s.show(data, func() {
		s.out.line("%s: %s", paint(bold, joinParts(", template ", describeTarget(t), template)), result.Summary)
		s.out.printPlacement(&result.Preview)
		s.out.printWarnings(result.Warnings, result.Summary)
		for i, said := range result.Observed[:min(len(result.Observed), maxObserved)] {
			if i == 0 {
				s.out.line("\nThe cluster says:")
			}
			s.out.line("  %s, %s ago: %s", objectName(said.Kind, said.Name), age(said.Time), said.Msg)
		}
		s.printLastingFixes(t, result.Fixes)
	})
	if i := slices.IndexFunc(result.Warnings, func(w problem.Warning) bool { return w.Code == problem.PlacementUnknown }); i >= 0 && result.After == nil && len(result.Observed) == 0 {
		return errors.New(result.Warnings[i].Msg.String())
	}
	return nil
}

// printLastingFixes gives a pod the fixes of its workload, if that has some: the pod's own would go with the pod.
func (s *session) printLastingFixes(t editor.Target, fixes []preview.Fix) {
	if t.Group == kinds.CoreGroup && t.Kind == "Pod" {
		if owner := s.topOwner(t); owner != t {
			s.out.line("\nIt is a pod of %s.", objectName(owner.Kind, owner.Name))
			if result, _, err := s.preview(owner, nil, nil); err == nil && len(result.Fixes) > 0 {
				t, fixes = owner, result.Fixes
			}
		}
	}
	s.printFixes(s.out, t, fixes, nil)
}

// topOwner follows an object's owners for as far as they can be read.
func (s *session) topOwner(t editor.Target) editor.Target {
	const deepest = 4
	for range deepest {
		scheduling, _, err := s.getScheduling(t)
		if err != nil || scheduling.ManagedBy == nil || scheduling.ManagedBy.Owner == nil {
			break
		}
		owner := scheduling.ManagedBy.Owner
		t.Group, t.Version, t.Kind, t.Name = owner.Group, owner.Version, owner.Kind, owner.Name
	}
	return t
}

func (s *session) whyEachTemplate(t editor.Target) error {
	scheduling, err := s.scheduling(t)
	if err != nil {
		return err
	}
	for i, template := range scheduling.Templates {
		if i > 0 {
			s.out.line("")
		}
		if err := s.why(t, template); err != nil {
			return err
		}
	}
	return nil
}
