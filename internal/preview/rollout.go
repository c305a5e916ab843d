package preview

import (
	"maps"
	"slices"
	"strings"

	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
)

const maxSteps = 60

// rollout words the result that judge has found.
func (r *report) rollout(s *simulate.Simulation, budget kinds.Budget) *Rollout {
	result := &r.result
	rollout := &Rollout{
		Outcome: result.Outcome, Stalls: result.Outcome == simulate.Stalls, DependsOn: r.dependsOn(),
		Ready: result.Ready, Lowest: result.Lowest, Final: result.Final, Steps: fewSteps(result.Steps),
	}
	if s.Side.ReplacesPods() || s.Side.Style == kinds.Paused {
		rollout.Surge, rollout.Unavailable = min(budget.Surge, s.Wanted), min(budget.Unavailable, s.Wanted)
	}
	// Pods that are updated already are among them.
	if rollout.Landing, rollout.LandingCount = CountByNode(result.Landing, r.facts.limit); !r.facts.seesPods(r.change.Namespace) {
		rollout.Landing = nil
	}
	return rollout
}

// CountByNode takes a node for each pod, and gives the first nodes by name and how many there are.
func CountByNode(nodes []*state.NodeInfo, limit int) ([]Occupancy, int) {
	counts := map[string]int{}
	for _, n := range nodes {
		counts[n.Name]++
	}
	return byNode(counts, limit), len(counts)
}

func byNode(counts map[string]int, limit int) (all []Occupancy) {
	for _, node := range capped(slices.Sorted(maps.Keys(counts)), limit) {
		all = append(all, Occupancy{node, counts[node]})
	}
	return all
}

func (r *report) dependsOn() []i18n.Text {
	result := &r.result
	all := slices.Clone(result.DependsOn)
	if len(result.ScaleUp) > 0 {
		all = append(all, ScaleUpWords(result.ScaleUp))
	}
	if result.Stall != nil && result.MayFinish && !result.Stall.Unserved && !result.AwaitsEviction {
		all = append(all, i18n.T("which nodes the scheduler chooses, and when"))
	}
	return all
}

// ScaleUpWords reads after "It depends on".
func ScaleUpWords(pools []state.Pool) i18n.Text {
	if names := poolNames(pools); len(names) > 0 {
		return i18n.T("pool %s adding a node", strings.Join(names, ", "))
	}
	return i18n.T("a pool adding a node")
}

// fewSteps keeps the first and the last, and of each stretch between them the lowest.
func fewSteps(steps []simulate.Step) []RolloutStep {
	steps = slices.Compact(slices.Clone(steps))
	if inner := len(steps) - 2; len(steps) > maxSteps {
		kept := steps[:1:1]
		for stretch := range slices.Chunk(steps[1:inner+1], (inner+maxSteps-3)/(maxSteps-2)) {
			kept = append(kept, slices.MinFunc(stretch, func(a, b simulate.Step) int { return a.Old + a.New - b.Old - b.New }))
		}
		steps = append(kept, steps[inner+1])
	}
	few := make([]RolloutStep, len(steps))
	for i, step := range steps {
		few[i] = RolloutStep(step)
	}
	return few
}
