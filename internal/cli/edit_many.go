package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/duke-git/lancet/v2/slice"

	"berth/internal/bulk"
	"berth/internal/client"
	"berth/internal/inventory"
	"berth/internal/patch"
	"berth/internal/problem"
)

func (o *editOptions) editMany(s *session, kind string, edits []patch.Edit) error {
	choice, err := o.choose(s, kind)
	if err != nil {
		return err
	}
	plan, data, err := call[bulk.PlanResult](s, client.Request{
		Path: "/k8s/bulk/plan", Query: query("deleteStuckPods", o.deleteStuckPods), Body: bulk.PlanRequest{Choice: choice, Edits: edits},
	})
	if err != nil {
		return err
	}
	gaps := slice.Map(plan.Gaps, func(_ int, gap bulk.Gap) inventory.Gap {
		return inventory.Gap{Kind: gap.Kind, Reason: gap.Reason, Msg: gap.Msg}
	})
	if err := s.reportGaps(gaps, nil); err != nil {
		return err
	}
	if len(plan.Rows) == 0 {
		return errors.New("no workload matches, so nothing was written")
	}
	shown := o.previewPrinter(s)
	shown.printPlan(plan)
	changes := slice.CountBy(plan.Rows, func(_ int, row bulk.Row) bool { return row.Outcome == bulk.WouldChange })
	if o.dryRun || changes == 0 {
		s.show(data, func() { s.out.line("\nNothing was written.") })
		if slices.ContainsFunc(plan.Rows, func(row bulk.Row) bool { return row.Outcome == bulk.Refused }) {
			return errFailed
		}
		return nil
	}
	if err := o.consent(s, shown, fmt.Sprintf("Change %s of %s?", counted(changes, "object"), s.cluster), plan.ImpactToken != ""); err != nil {
		s.show(data, func() {})
		return err
	}
	job := bulk.ApplyRequest{UndoRequest: o.jobTerms(s, plan.Batch), Edits: edits}
	job.ImpactToken = plan.ImpactToken
	job.Targets = slice.Map(plan.Rows, func(_ int, row bulk.Row) bulk.Row { return bulk.Row{Target: row.Target, Basis: row.Basis} })
	return notWritten(o.runJob(s, "apply", job))
}

// choose picks workloads by the list's filter, and nodes by name.
func (o *editOptions) choose(s *session, typedKind string) (choice bulk.Choice, err error) {
	var kind inventory.Kind
	if typedKind != "" {
		if kind, err = s.findKind(typedKind); err != nil {
			return choice, err
		}
	}
	if !isNode(kind) {
		filter := inventory.Filter{Namespace: s.scope(), Kind: qualified(kind), Selector: o.selector, References: o.references, RunningOn: o.runningOn}
		return bulk.Choice{Clusters: []string{s.cluster}, Filter: filter}, nil
	}
	if o.needsWorkloads() {
		return choice, errFilterOfNodes
	}
	nodes, _, err := callAll[inventory.NodeList](s, client.Request{Path: s.path("nodes"), Query: query("selector", o.selector)})
	if err != nil {
		return choice, err
	}
	if len(nodes.Rows) == 0 {
		return choice, errors.New("no node matches, so nothing was written")
	}
	choice.Targets = slice.Map(nodes.Rows, func(_ int, n inventory.NodeRow) bulk.Row { return bulk.Row{Target: s.target(kind, n.Name)} })
	return choice, nil
}

func (p *printer) printPlan(plan *bulk.PlanResult) {
	p.line("%s for %s: %s.", paint(bold, "The plan"), counted(len(plan.Rows), "object"), countOutcomes(plan.Rows))
	p.printTargets(plan.Rows)
	p.section("POOL NODES WORKLOADS PODS PLACEABLE", slice.Map(plan.Pools, func(_ int, d bulk.PoolDemand) []any {
		placeable := paint(green, d.Placeable)
		if d.Placeable < d.Replicas {
			placeable.colour = red
		}
		return []any{d.Pool, d.Nodes, d.Workloads, d.Replicas, placeable}
	}))
}

var outcomeColours = map[string]colour{
	string(bulk.WouldChange): green, string(bulk.Changed): green,
	string(bulk.Conflict): red, string(bulk.Refused): red, string(bulk.Stalled): red, string(bulk.Reverted): red, needsConfirmation: red,
	string(bulk.NotStarted): yellow, string(bulk.Waiting): yellow,
}

const needsConfirmation = "needs confirmation"

// outcomeOf is the one word that matters most about a target.
func outcomeOf(row bulk.Row) string {
	switch {
	case row.Skipped:
		return "skipped"
	case row.NeedsConfirmation && row.Outcome != bulk.Changed:
		return needsConfirmation
	case row.State == bulk.Waiting || row.State == bulk.Stalled || row.State == bulk.Reverted:
		return string(row.State)
	}
	return string(row.Outcome)
}

// countOutcomes reads "3 changed, 1 refused".
func countOutcomes(rows []bulk.Row) string {
	outcomes := slice.Map(rows, func(_ int, row bulk.Row) string { return outcomeOf(row) })
	counts := slice.Frequency(outcomes)
	return joinParts(", ", slice.Map(slice.Unique(outcomes), func(_ int, outcome string) string { return fmt.Sprint(counts[outcome], " ", outcome) })...)
}

func (p *printer) printTargets(rows []bulk.Row) {
	severalClusters := slices.ContainsFunc(rows, func(row bulk.Row) bool { return row.Cluster != rows[0].Cluster })
	p.section("NAMESPACE NAME OUTCOME NOTES", slice.Map(rows, func(_ int, row bulk.Row) []any {
		notes := []string{row.Msg.String()}
		if notes[0] == "" {
			notes = slice.Map(row.Warnings, func(_ int, w problem.Warning) string { return w.Msg.String() })
		}
		if row.StuckPods != nil {
			notes = append(notes, row.StuckPods.Msg.String())
		}
		name, outcome := objectName(row.Kind, row.Name), outcomeOf(row)
		if severalClusters {
			name += " of " + row.Cluster
		}
		return []any{row.Namespace, name, paint(cmp.Or(outcomeColours[outcome], plain), outcome), joinParts(" ", notes...)}
	}))
}
