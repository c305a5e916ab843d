package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/duke-git/lancet/v2/slice"
	"github.com/spf13/cobra"

	"berth/internal/client"
	"berth/internal/inventory"
	"berth/internal/problem"
)

type getOptions struct {
	filterFlags
	pending bool
}

func getCommand() *cobra.Command {
	var o getOptions
	cmd := &cobra.Command{
		Use:   "get [KIND | KIND/NAME]",
		Short: "List workloads with their scheduling rules, or show one in full",
		Example: `  berth get -n shop
  berth get -A --pending
  berth get sts -l tier=data
  berth get -A --references pool=spot
  berth get deploy/web -n shop
  berth get nodes -l pool=gpu`,
	}
	c := addConnection(cmd, formatText, formatJSON)
	c.addAllNamespaces(cmd)
	o.addFlags(cmd)
	cmd.Flags().BoolVar(&o.pending, "pending", false, "Only workloads with pods that are not ready, or have no node")
	cmd.ValidArgsFunction, cmd.RunE = c.completeObjects, c.run(o.run)
	return cmd
}

func (o *getOptions) run(s *session, args []string) error {
	typed, name, err := splitName(args)
	if err != nil {
		return err
	}
	if name != "" {
		return o.getOne(s, args)
	}
	var filter []string
	for word := range strings.FieldsFuncSeq(typed, func(r rune) bool { return r == ',' }) {
		kind, err := s.findKind(word)
		if err != nil {
			return err
		}
		if isNode(kind) && o.needsWorkloads() {
			return errFilterOfNodes
		}
		if isNode(kind) && word == typed && !o.pending {
			return o.listNodes(s)
		}
		if !kind.Workload {
			return fmt.Errorf("only workloads and nodes are listed, each by themselves; name one as %s", objectName(kind.Kind, "NAME"))
		}
		filter = append(filter, qualified(kind))
	}
	return o.listWorkloads(s, strings.Join(filter, ","))
}

func (o *getOptions) listWorkloads(s *session, kind string) error {
	list, data, err := callAll[inventory.WorkloadList](s, client.Request{
		Path:  s.path("workloads"),
		Query: query("ns", s.scope(), "kind", kind, "selector", o.selector, "references", o.references, "runningOn", o.runningOn, "pending", o.pending, "sort", "ns"),
	})
	if err != nil {
		return err
	}
	s.show(data, func() {
		if len(list.Rows) == 0 {
			s.out.line("No workloads found in %s.", cmp.Or(s.scope(), s.cluster))
		}
		s.out.namespacedTable(s.allNamespaces, "NAME READY PENDING RULES", slice.Map(list.Rows, func(_ int, w *inventory.Workload) []any { return workloadCells(w) }))
	})
	return s.reportGaps(list.Gaps, list.Warnings)
}

func workloadCells(w *inventory.Workload) []any {
	ready, pending := paint(plain, "-"), paint(plain, "-")
	if w.Ready != nil {
		ready.text = fmt.Sprintf("%d/%d", *w.Ready, w.Replicas)
	}
	if w.Pending > 0 {
		ready.colour = yellow
	}
	if w.Unscheduled != nil && *w.Unscheduled > 0 {
		pending = paint(red, *w.Unscheduled)
	}
	rules := slice.Map(w.Rules, func(_ int, r inventory.RuleSummary) string {
		return joinParts(": ", sectionTitle(r.Section), strings.Join(r.Keys, ", "))
	})
	return []any{w.Namespace, objectName(w.Kind, w.Name), ready, pending, cmp.Or(strings.Join(rules, "; "), "-")}
}

// reportGaps warns of the kinds that a list lacks. It gives an error for one that has failed, and is not just forbidden.
func (s *session) reportGaps(gaps []inventory.Gap, warnings []problem.Warning) (err error) {
	var refused []inventory.Gap
	for _, gap := range gaps {
		if gap.Reason == problem.Forbidden {
			refused = append(refused, gap)
		} else {
			err = errors.Join(err, fmt.Errorf("the list lacks the kind %s: %s", gap.Kind, gap.Msg))
		}
	}
	s.warnOfRefused("", refused)
	s.warnOf(warnings)
	return err
}

// warnOfRefused gives many kinds one line, since rights in one namespace leave out nearly all.
func (s *session) warnOfRefused(cluster string, gaps []inventory.Gap) {
	if len(gaps) > maxNamed {
		names := slice.Unique(slice.Map(gaps, func(_ int, gap inventory.Gap) string { return gap.Kind }))
		s.warn("%s", joinParts(": ", cluster, "no access, in some or all namespaces, to "+strings.Join(names, ", ")))
		return
	}
	for _, gap := range gaps {
		s.warn("%s", joinParts(": ", cluster, gap.Msg.String()))
	}
}

func (o *getOptions) listNodes(s *session) error {
	list, data, err := callAll[inventory.NodeList](s, client.Request{Path: s.path("nodes"), Query: query("selector", o.selector)})
	if err != nil {
		return err
	}
	s.show(data, func() {
		if len(list.Rows) == 0 {
			s.out.line("No nodes found in %s.", s.cluster)
		}
		s.out.table("NAME STATUS FREE-CPU FREE-MEMORY TAINTS", slice.Map(list.Rows, func(_ int, n inventory.NodeRow) []any { return nodeCells(n) }))
	})
	return nil
}

func nodeCells(n inventory.NodeRow) []any {
	status := paint(plain, "Ready")
	if !n.Ready {
		status = paint(red, "NotReady")
	}
	if n.Unschedulable {
		status = paint(yellow, fmt.Sprint(status.text, ",SchedulingDisabled"))
	}
	taints := slice.Map(n.Taints, func(_ int, t inventory.Taint) string { return joinParts("=", t.Key, t.Value) + ":" + t.Effect })
	return []any{n.Name, status, cmp.Or(n.Free["cpu"], "-"), cmp.Or(n.Free["memory"], "-"), cmp.Or(strings.Join(taints, ", "), "-")}
}

func (o *getOptions) getOne(s *session, args []string) error {
	if o.narrows() || o.pending {
		return errors.New("an object's name does not go with --selector, --references, --running-on or --pending")
	}
	t, err := s.findTarget(args)
	if err != nil {
		return err
	}
	scheduling, data, err := s.getScheduling(t)
	if err != nil {
		return s.suggest(t, err)
	}
	s.show(data, func() {
		if p := scheduling.Progress; p.Counted {
			s.out.line("%s: %s of %s pods are ready.", paint(bold, describeTarget(t)), p.Ready, p.Replicas)
		} else {
			s.out.line("%s:", paint(bold, describeTarget(t)))
		}
		s.out.printRules(scheduling.Sections)
		if scheduling.ManagedBy != nil {
			s.out.line("\n%s", scheduling.ManagedBy.Msg)
		}
	})
	return nil
}
