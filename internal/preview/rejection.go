package preview

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
	"berth/internal/scheduling/plugins"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
)

// maxPodsNamed bounds the pods that a rejection names as its cause.
const maxPodsNamed = 3

// explain words a rejection, and turns its cause into repairs, of which the last lifts it. Only what stands in the
// template can be repaired, and nothing where the nodes could not hold the pod anyway.
func (f *facts) explain(s *simulate.Simulation, rejection *plugins.Rejection) (detail i18n.Text, repairs []repair) {
	pod, template := s.Side.Pod, s.Side.Template
	detail = rejection.Reason.Message
	if key := rejection.Reason.MissingKey; key != "" && s.Snapshot.CountLabelled(key) == 0 {
		detail, _ = noSuchKey(s.Snapshot, key)
	}
	switch cause := rejection.Reason.Cause.(type) {
	case plugins.NodeNameMismatch:
		repairs = []repair{removeSetting("nodeName")}
	case plugins.UntoleratedTaints:
		sought := !slices.ContainsFunc(s.Framework.Eligible(), s.Framework.LargeEnough)
		repairs = []repair{tolerate(cause, sought)}
	case plugins.UnmetRequirements:
		repairs = make([]repair, 1)
		detail, repairs[0] = explainRequirements(s, cause)
	case plugins.UnmetSpread:
		if written := hardSpread(&pod.Spec, cause.TopologyKey); rejection.Reason.MissingKey == "" && countsTaintedDomain(s, written) {
			detail = i18n.T("%s (nodes whose taints it does not tolerate count as domains too)", detail)
		}
		repairs = spreadRepairs(s, cause.TopologyKey)
	case plugins.UnmetAffinity:
		all := make([]int, len(pod.Affinity))
		for i := range all {
			all[i] = i
		}
		repairs = []repair{softenTerms("pod_affinity", state.RequiredAffinity(template), pod.Affinity, all)}
	case plugins.UnmetAntiAffinity:
		repairs = []repair{softenTerms("pod_anti_affinity", state.RequiredAntiAffinity(template), pod.AntiAffinity, cause)}
	case plugins.ExistingAntiAffinity:
		if names := f.podNames(cause); names != "" {
			detail = i18n.T("the anti-affinity of a pod in the same %s keeps this one away (%s)", cause.TopologyKey, i18n.Public(names)).
				Or(i18n.T("%s (%s)", detail, i18n.Public(names)))
		}
	}
	if !slices.ContainsFunc(rejection.Nodes, s.Framework.LargeEnough) {
		return detail, nil
	}
	return detail, repairs
}

// rejected words the rejections, each with the edits that lift it.
func (f *facts) rejected(ctx context.Context, s *simulate.Simulation, rejections []plugins.Rejection, served bool) (all []Rejection) {
	pools := poolAdviceFor(s, served)
	for i := 0; i < len(rejections) && ctx.Err() == nil; i++ {
		rejection := &rejections[i]
		detail, repairs := f.explain(s, rejection)
		detail, repairs = pools.amend(s, rejection.Plugin, detail, repairs)
		r := Rejection{Rule: rejection.Plugin, Detail: detail, Count: len(rejection.Nodes), Nodes: state.Names(rejection.Nodes, f.limit)}
		// A toleration alone is of no use on nodes that the pod's selectors rule out.
		if len(repairs) > 0 && (r.Rule != plugins.TaintToleration || slices.ContainsFunc(rejection.Nodes, s.Framework.Selects)) {
			r.Fix = repairs[len(repairs)-1].edits
		}
		all = append(all, r)
	}
	return all
}

// repairsOf lists the repairs of the largest rejections.
func (f *facts) repairsOf(ctx context.Context, s *simulate.Simulation, rejections []plugins.Rejection) (all []repair) {
	pools := poolAdviceFor(s, false)
	for i := 0; i < len(rejections) && len(all) < maxTrials && ctx.Err() == nil; i++ {
		if ofOtherPlatform(s, &rejections[i]) {
			continue
		}
		detail, repairs := f.explain(s, &rejections[i])
		_, repairs = pools.amend(s, rejections[i].Plugin, detail, repairs)
		if rejections[i].Plugin == plugins.TaintToleration && !slices.ContainsFunc(rejections[i].Nodes, s.Framework.Selects) {
			for at := range repairs {
				repairs[at].partial = true
			}
		}
		if all = append(all, repairs...); rejections[i].Plugin == plugins.NodeResourcesFit && s.Workload.Controller.PinsPods() {
			all = append(all, outrank())
		}
	}
	return all
}

// ofOtherPlatform reports whether the nodes lack an operating system or an architecture that the pod asks for and others have.
// Its images would hardly run there.
func ofOtherPlatform(s *simulate.Simulation, rejection *plugins.Rejection) bool {
	unmet, _ := rejection.Reason.Cause.(plugins.UnmetRequirements)
	return slices.ContainsFunc(unmet, func(r plugins.NodeRequirement) bool {
		key := strings.TrimPrefix(r.Key, "beta.")
		return (key == corev1.LabelOSStable || key == corev1.LabelArchStable) && slices.ContainsFunc(s.Snapshot.Nodes(), r.MetBy)
	})
}

func (f *facts) podNames(cause plugins.ExistingAntiAffinity) string {
	var names []string
	for _, other := range cause.Terms {
		if p := other.Members.Pods[0]; other.Term.TopologyKey == cause.TopologyKey && f.seesPods(p.Namespace) {
			// The right to list pods says nothing of their owners.
			names = append(names, "Pod "+p.Namespace+"/"+p.Name)
		}
	}
	slices.Sort(names)
	return strings.Join(capped(slices.Compact(names), maxPodsNamed), ", ")
}

// poolAdvice is what pools mean for a pod's rules.
type poolAdvice struct {
	// served is true if the rules can stay as they are, and a pool could add a node that meets them.
	served bool
	// tainted could add a node if only their taints were tolerated.
	tainted []state.Pool
}

func poolAdviceFor(s *simulate.Simulation, served bool) poolAdvice {
	advice := poolAdvice{served: served && len(s.Pools) > 0}
	if len(s.Pools) == 0 && len(s.Framework.Eligible()) == 0 && !s.Workload.Controller.PinsPods() {
		advice.tainted = s.Framework.Pools([]corev1.Toleration{{Operator: corev1.TolerationOpExists}})
	}
	return advice
}

// amend withdraws the repairs that would drop a rule which a pool could serve. Where only a pool's taints are
// in the way, it offers to tolerate those instead.
func (a poolAdvice) amend(s *simulate.Simulation, plugin string, detail i18n.Text, repairs []repair) (i18n.Text, []repair) {
	switch {
	case plugin == plugins.TaintToleration || !a.served && len(a.tainted) == 0:
		return detail, repairs
	case a.served || a.tainted[0].Hidden || plugin != plugins.NodeAffinity:
		return detail, nil
	}
	taints := plugins.Untolerated(s.Side.Pod.Spec.Tolerations, a.tainted[0].Taints, false)
	return i18n.T("%s; pool %s could add such a node, but its taint %s is not tolerated", detail, a.tainted[0].Name, taints.String()), []repair{tolerate(taints, true)}
}
