package preview

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"github.com/duke-git/lancet/v2/slice"

	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/patch"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
)

// A search stops at so many fixes, of so many repairs each. Its trials share a budget, counted in nodes.
const (
	maxFixes, maxRepairs = 4, 4
	minTrials, maxTrials = 6, 64
	nodesInTrials        = 60_000
)

// A trial is a change that has been simulated.
type trial struct {
	change     *templateChange
	simulation *simulate.Simulation
	result     simulate.RolloutResult
}

// placed reports whether every pod finds a node, or a pool could add it. A workload that wants none must have a place for one.
func (t *trial) placed() bool {
	s := t.simulation
	if s.Wanted == 0 {
		return len(s.Feasible)+len(s.Pools) > 0
	}
	return len(s.Placed) == s.Wanted || len(t.result.PlacesAll) > 0
}

func (t *trial) needsPool() bool { return len(t.result.PlacesAll)+len(t.result.ScaleUp) > 0 }

func (t *trial) stalls() bool { return t.result.Stall != nil && len(t.result.ScaleUp) == 0 }

func (t *trial) leavesStuck() bool { return len(t.result.Stuck) > 0 && !t.change.DeletesStuckPods }

func (t *trial) paused() bool { return t.change.After.Style == kinds.Paused }

func (t *trial) sound() bool {
	return !t.change.Refused && t.placed() && !t.stalls() && !t.leavesStuck()
}

// try simulates a change. With quick, it plays the rollout only if all the pods may find a node.
func (f *facts) try(ctx context.Context, tc *templateChange, quick bool) (*trial, error) {
	s, err := simulate.Run(ctx, f.snapshot, &tc.Workload, &tc.After)
	if err != nil {
		return nil, err
	}
	t := &trial{change: tc, simulation: s}
	if !quick || (t.placed() || len(s.ScaleUp) > 0) && !tc.Refused {
		t.result, err = s.RollOut(ctx, &tc.Update, tc.After.Budget(s.Wanted))
	}
	return t, err
}

// repairs lists what might help a trial that has gone wrong. Only the next trial shows whether it does.
func (f *facts) repairs(ctx context.Context, t *trial) (all []repair) {
	s, stall := t.simulation, t.result.Stall
	switch {
	case t.change.Refused:
		return settingRepairs(t.change.Before.Template, s.Side.Template)
	case !t.placed():
		return f.repairsOf(ctx, s, s.Unplaced.Rejections)
	case t.leavesStuck():
		return []repair{{words: i18n.T("delete the pods that are stuck on an older template"), cost: corrects, deletesStuckPods: true}}
	case stall != nil && stall.DeadNode != nil && s.Side.Style == kinds.Recreate:
		return []repair{changeType(i18n.T("replace the pods one by one (RollingUpdate)"), "RollingUpdate")}
	case stall != nil && stall.DeadNode != nil && !s.Workload.Controller.PinsPods():
		return keepOff(s, stall.DeadNode)
	case stall == nil || stall.DeadNode != nil:
		return nil
	case stall.Unready != nil:
		return stayOnSystem(s, stall.Unready)
	case stall.Attachment != nil && f.seesPods(t.change.Namespace):
		all = followVolume(s, stall.Attachment.Holder)
	case stall.Unserved || stall.Quota != nil:
		all = settingRepairs(t.change.Before.Template, s.Side.Template)
	}
	return slices.Concat(all, rolloutRepairs(s, t.result.Final), f.repairsOf(ctx, s, stall.Rejections))
}

// A candidate is some repairs that have not been tried together.
type candidate []repair

func (c candidate) cost() (sum cost) {
	for _, r := range c {
		sum += r.cost
	}
	return sum
}

// expectedCost orders the trials, of which a large cluster has few.
func (c candidate) expectedCost() cost {
	if c[len(c)-1].partial {
		return c.cost() + drops
	}
	return c.cost()
}

// with adds a repair, in place of any earlier one of the same setting, or that it would undo.
func (c candidate) with(r repair) candidate {
	if at := slices.IndexFunc(c, func(earlier repair) bool {
		return earlier.correction != nil && earlier.correction.undoneBy.Equal(r.words)
	}); at >= 0 {
		return slices.Replace(slices.Clone(c), at, at+1, c[at].correction.drop)
	}
	return append(slices.DeleteFunc(slices.Clone(c), func(earlier repair) bool { return r.setting != "" && earlier.setting == r.setting }), r)
}

// includes reports whether it has all the repairs of another.
func (c candidate) includes(other candidate) bool {
	return !slices.ContainsFunc(other, func(r repair) bool {
		return !slices.ContainsFunc(c, func(mine repair) bool { return mine.words.Equal(r.words) })
	})
}

func (c candidate) words() i18n.Text {
	words := c[0].words
	for _, r := range c[1:] {
		words = i18n.T("%s, and %s", words, r.words)
	}
	return words
}

// A provenFix is a candidate whose trial has gone well.
type provenFix struct {
	Fix
	repairs candidate
	cost    cost
	change  *templateChange
}

// A fixSearch tries the cheapest candidates first, and adds to each that fails what its failure suggests.
type fixSearch struct {
	facts *facts
	root  *trial
	// restart is true where the fixes are for the next restart.
	restart     bool
	open, tried []candidate
	found       []provenFix
}

// findFixes gives the best first, and reports whether it has run out of repairs rather than of trials.
func (f *facts) findFixes(ctx context.Context, root *trial, restart bool) (fixes []provenFix, exhausted bool) {
	search := &fixSearch{facts: f, root: root, restart: restart}
	search.extend(ctx, nil, root)
	s := root.simulation
	size := (len(s.Snapshot.Nodes())+10)*(1+len(state.RequiredNodeTerms(&s.Side.Pod.Spec))/4) + 20*min(s.Wanted, nodesInTrials)
	for trials := min(max(minTrials, nodesInTrials/size), maxTrials); trials > 0 && len(search.open) > 0 && search.offered() < maxFixes && ctx.Err() == nil; {
		next := search.open[0]
		if search.open = search.open[1:]; search.tryNext(ctx, next) {
			trials--
		}
	}
	slices.SortStableFunc(search.found, func(a, b provenFix) int { return cmp.Compare(a.cost, b.cost) })
	// One repair can drop several requirements, of which fewer have turned out to be enough.
	return slice.Filter(search.found, func(_ int, fix provenFix) bool { return !slices.ContainsFunc(search.found, fix.exceeds) }), len(search.open) == 0
}

// offered counts the fixes that the caller may be shown.
func (s *fixSearch) offered() int {
	return slice.CountBy(s.found, func(_ int, fix provenFix) bool { return s.facts.vocabulary.Allows(fix.Edits) })
}

// exceeds reports whether it has all that another fix does, and more edits.
func (fix provenFix) exceeds(other provenFix) bool {
	return len(other.Edits) < len(fix.Edits) && (fix.DeleteStuckPods || !other.DeleteStuckPods) && !slices.ContainsFunc(other.Edits, func(wanted patch.Edit) bool {
		return !slices.ContainsFunc(fix.Edits, func(has patch.Edit) bool { return reflect.DeepEqual(has, wanted) })
	})
}

func (s *fixSearch) extend(ctx context.Context, failed candidate, t *trial) {
	if len(failed) == maxRepairs {
		return
	}
	for _, r := range capped(s.facts.repairs(ctx, t), maxTrials) {
		// Where a pool would serve the rules as they are, none is given up.
		if !r.words.IsZero() && !failed.includes(candidate{r}) && (r.cost < widens || !s.root.needsPool()) {
			s.open = append(s.open, failed.with(r))
		}
	}
	slices.SortStableFunc(s.open, func(a, b candidate) int { return cmp.Compare(a.expectedCost(), b.expectedCost()) })
}

// tryNext reports whether the candidate was worth a trial.
func (s *fixSearch) tryNext(ctx context.Context, c candidate) bool {
	if slices.ContainsFunc(s.found, func(fix provenFix) bool { return c.includes(fix.repairs) }) ||
		slices.ContainsFunc(s.tried, func(other candidate) bool { return len(other) == len(c) && c.includes(other) }) {
		return false
	}
	s.tried = append(s.tried, c)
	root, fix := s.root.change, Fix{Summary: i18n.Sentence(c.words())}
	for _, r := range c {
		fix.Edits, fix.DeleteStuckPods = append(fix.Edits, r.edits...), fix.DeleteStuckPods || r.deletesStuckPods
	}
	plan, err := patch.Apply(root.object.after, inTemplateOf(root.object.after, root.name, fix.Edits))
	if err != nil {
		return true
	}
	tc := s.facts.vary(root, plan.After, s.restart)
	if tc == nil {
		return true
	}
	tc.DeletesStuckPods = tc.DeletesStuckPods || fix.DeleteStuckPods
	switch t, err := s.facts.try(ctx, tc, true); {
	case err != nil:
	case t.sound() && (!t.needsPool() || !s.root.sound()):
		fix.Placeable = len(t.simulation.Placed)
		s.found = append(s.found, provenFix{fix, c, c.cost() + sideEffects(t), tc})
	default:
		s.extend(ctx, c, t)
	}
	return true
}

func sideEffects(t *trial) (sum cost) {
	if t.needsPool() {
		sum += corrects
	}
	if len(t.result.Preempted) > 0 || t.result.Lost > 0 {
		sum += drops
	}
	return sum
}
