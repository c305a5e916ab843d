package preview

import (
	"context"
	"slices"
	"strings"

	"berth/internal/i18n"
	"berth/internal/scheduling/plugins"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
)

// maxCauses keeps the cause to one sentence. The rejections have the rest.
const maxCauses = 2

// whyPending words why a pod finds no node, to follow "because".
func (f *facts) whyPending(s *simulate.Simulation, diagnosis simulate.Diagnosis) i18n.Text {
	nodes := s.Snapshot.Nodes()
	selected := state.Where(nodes, s.Framework.Selects)
	switch {
	case len(nodes) == 0:
		return i18n.T("the cluster has no nodes")
	case len(selected) == 0:
		return whyNoneSelected(s)
	case !slices.ContainsFunc(selected, s.Framework.LargeEnough):
		return whyNoneLarge(s, selected)
	case diagnosis.HeldByVolumes:
		return i18n.T("%s, and its volumes are out of reach of the other nodes", f.causes(s, obstacles(s, diagnosis)))
	}
	return f.causes(s, obstacles(s, diagnosis))
}

// obstacles gives the rejections that matter, the foremost first. The scheduler names the first filter that
// each node fails. These are the last that stand in the way of the nodes which the pod asks for.
func obstacles(s *simulate.Simulation, diagnosis simulate.Diagnosis) []plugins.Rejection {
	rejections := slices.Clone(diagnosis.Rejections)
	for _, meant := range []func(*state.NodeInfo) bool{s.Framework.Selects, s.Framework.LargeEnough, s.Framework.EligibleSet().Has} {
		if fewer := plugins.RejectionsOn(rejections, s.Snapshot.NodeSet(state.Where(s.Snapshot.Nodes(), meant)...)); len(fewer) > 0 {
			rejections = fewer
		}
	}
	// The nodes that a pod affinity rules out are not those that the pod asks for either.
	weight := func(r plugins.Rejection) int {
		if _, elsewhere := r.Reason.Cause.(plugins.UnmetAffinity); elsewhere {
			return 0
		}
		return len(r.Nodes)
	}
	slices.SortStableFunc(rejections, func(a, b plugins.Rejection) int { return weight(b) - weight(a) })
	return rejections
}

func (f *facts) causes(s *simulate.Simulation, rejections []plugins.Rejection) i18n.Text {
	if len(rejections) == 0 {
		return i18n.T("no node that it could use is left")
	}
	var causes []i18n.Text
	for i := range capped(rejections, maxCauses) {
		detail, _ := f.explain(s, &rejections[i])
		switch nodes := rejections[i].Nodes; {
		case rejections[i].Reason.MissingKey != "" && s.Snapshot.CountLabelled(rejections[i].Reason.MissingKey) == 0:
			causes = append(causes, detail)
		case len(nodes) == 1:
			causes = append(causes, i18n.T("on node %s, %s", nodes[0].Name, detail).Or(i18n.T("on one node, %s", detail)))
		case len(rejections) == 1 && s.Framework.Selects(nodes[0]) && !s.Workload.Controller.PinsPods():
			causes = append(causes, i18n.T("on each of the %d nodes that it could use, %s", len(nodes), detail))
		default:
			causes = append(causes, i18n.T("on %d nodes, %s", len(nodes), detail))
		}
	}
	return i18n.Join(causes)
}

// whyFewer words why some nodes lose their pods for good, where the rollout finishes.
func (f *facts) whyFewer(ctx context.Context, s *simulate.Simulation) i18n.Text {
	var left []*state.NodeInfo
	for _, n := range s.Snapshot.Bound(s.Pods) {
		if !s.Framework.EligibleSet().Has(n) {
			left = append(left, n)
		}
	}
	if len(left) == 0 || !f.seesPods(s.Workload.Namespace) {
		return i18n.T("some of their nodes no longer qualify")
	}
	_, rejections, _ := s.Diagnose(ctx) // the preview gives the context's error
	return i18n.T("some of their nodes no longer qualify (%s)", f.causes(s, plugins.RejectionsOn(rejections, s.Snapshot.NodeSet(left...))))
}

func whyNoneLarge(s *simulate.Simulation, selected []*state.NodeInfo) i18n.Text {
	var lacking []string
	for _, n := range selected {
		want := s.Framework.Lacking(n)
		if words := want.Quantity().String() + " " + string(want.Name); !slices.Contains(lacking, words) {
			lacking = append(lacking, words)
		}
	}
	if slices.ContainsFunc(s.Snapshot.Nodes(), s.Framework.LargeEnough) {
		return i18n.T("no node with %s has the %s that a pod requests", nodeWords(&s.Side.Pod.Spec), i18n.Public(strings.Join(lacking, ", ")))
	}
	return i18n.T("no node has the %s that a pod requests", i18n.Public(strings.Join(lacking, ", ")))
}

// whyNoneSelected names the fewest requirements that no node meets together.
func whyNoneSelected(s *simulate.Simulation) i18n.Text {
	required, alternatives := s.Framework.NodeRequirements()
	if len(required) == 0 || len(required) > maxRequirementsNamed {
		return i18n.T("no node meets its node selector and node affinity")
	}
	met := func(all []plugins.NodeRequirement) bool {
		return slices.ContainsFunc(s.Snapshot.Nodes(), func(n *state.NodeInfo) bool {
			return !slices.ContainsFunc(all, func(r plugins.NodeRequirement) bool { return !r.MetBy(n) })
		})
	}
	if alternatives && met(required) {
		return i18n.T("no node meets its node selector and node affinity")
	}
	for i := len(required) - 1; i >= 0; i-- {
		if fewer := slices.Delete(slices.Clone(required), i, i+1); !met(fewer) {
			required = fewer
		}
	}
	var words []string
	for _, r := range required {
		words = append(words, state.FormatRequirement(r.Requirement))
	}
	if len(required) > 1 {
		return i18n.T("no node has all of %s at once", strings.Join(words, ", "))
	}
	if detail, _ := diagnose(s.Snapshot, required[0]); !detail.Equal(required[0].Message()) {
		return detail
	}
	return i18n.T("no node meets %s", words[0])
}
