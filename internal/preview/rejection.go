package preview

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
	"berth/internal/patch"
	"berth/internal/scheduling/plugins"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
)

// maxPodsNamed bounds the pods that a rejection names as its cause.
const maxPodsNamed = 3

// explain words a rejection, and turns its cause into edits. Only what stands in the template can be fixed by one.
func (f *facts) explain(s *simulate.Simulation, rejection *plugins.Rejection) Rejection {
	pod, template := s.Side.Pod, s.Side.Template
	r := Rejection{Rule: rejection.Plugin, Detail: rejection.Reason.Message, Count: len(rejection.Nodes), Nodes: state.Names(rejection.Nodes, f.limit)}
	if key := rejection.Reason.MissingKey; key != "" && s.Snapshot.CountLabelled(key) == 0 {
		r.Detail, _ = noSuchKey(s.Snapshot, key)
	}
	switch cause := rejection.Reason.Cause.(type) {
	case plugins.NodeNameMismatch:
		r.Fix = []patch.Edit{edit("delete", "pod_settings", row{"key": "nodeName"})}
	case plugins.UntoleratedTaints:
		r.Fix = tolerate(cause)
	case plugins.UnmetRequirements:
		r.Detail, r.Fix = explainRequirements(s, cause)
	case plugins.UnmetSpread:
		r.Fix = softenSpread(template, cause.TopologyKey)
	case plugins.UnmetAffinity:
		all := make([]int, len(pod.Affinity))
		for i := range all {
			all[i] = i
		}
		r.Fix = softenTerms("pod_affinity", state.RequiredAffinity(template), pod.Affinity, all)
	case plugins.UnmetAntiAffinity:
		r.Fix = softenTerms("pod_anti_affinity", state.RequiredAntiAffinity(template), pod.AntiAffinity, cause)
	case plugins.ExistingAntiAffinity:
		if names := f.podNames(cause); names != "" {
			r.Detail = i18n.T("the anti-affinity of a pod in the same %s keeps this one away (%s)", cause.TopologyKey, names)
		}
	}
	return r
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

// adviseOnPools withdraws the fixes that would drop a rule which a pool could serve. Where only a
// pool's taints are in the way, it offers to tolerate those instead.
func adviseOnPools(s *simulate.Simulation, rejected []Rejection) {
	var tainted []state.Pool
	if len(s.Pools) == 0 && len(s.Framework.Eligible()) == 0 {
		tainted = s.Framework.Pools([]corev1.Toleration{{Operator: corev1.TolerationOpExists}})
	}
	for i := range rejected {
		switch r := &rejected[i]; {
		case r.Rule == plugins.TaintToleration || len(s.Pools)+len(tainted) == 0:
		case len(s.Pools) > 0 || tainted[0].Hidden || r.Rule != plugins.NodeAffinity:
			r.Fix = nil
		default:
			taints := plugins.Untolerated(s.Side.Pod.Spec.Tolerations, tainted[0].Taints, false)
			r.Detail = i18n.T("%s; pool %s could add such a node, but its taint %s is not tolerated", r.Detail, tainted[0].Name, taints.String())
			r.Fix = tolerate(taints)
		}
	}
}
