package simulate

import (
	"context"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/labels"

	"berth/internal/scheduling/plugins"
	"berth/internal/scheduling/state"
)

const never = math.MaxInt64

// An Eviction is a pod that a change deletes.
type Eviction struct {
	Pod *state.Pod
	// AfterSeconds is 0 for at once.
	AfterSeconds int64
}

// evictsAfter is how many seconds a pod stays on a node with these taints. Each taint is answered by
// the first toleration that matches it, however long a later one would last.
func evictsAfter(tolerations []corev1.Toleration, taints []corev1.Taint) int64 {
	seconds := int64(never)
	for _, taint := range taints {
		if taint.Effect != corev1.TaintEffectNoExecute {
			continue
		}
		at := slices.IndexFunc(tolerations, func(t corev1.Toleration) bool { return plugins.Tolerates([]corev1.Toleration{t}, &taint) })
		if at < 0 {
			return 0
		}
		if limit := tolerations[at].TolerationSeconds; limit != nil {
			seconds = min(seconds, max(*limit, 0))
		}
	}
	return seconds
}

// nodeRules is the part of a pod spec that looks at a node and not at its pods.
type nodeRules struct {
	spec    *corev1.PodSpec
	selects func(*corev1.Node) bool
}

func newNodeRules(spec *corev1.PodSpec) nodeRules { return nodeRules{spec, plugins.NodeMatcher(spec)} }

func (w *Workload) nodeRules(template *corev1.PodSpec) nodeRules {
	return newNodeRules(w.Controller.podSpec(template))
}

func (r nodeRules) allow(node *corev1.Node, bound bool) bool {
	return (r.spec.NodeName == "" || r.spec.NodeName == node.Name) &&
		len(plugins.Untolerated(r.spec.Tolerations, node.Spec.Taints, bound)) == 0 && r.selects(node)
}

// keep reports whether a controller that pins pods leaves a running one on the node.
func (r nodeRules) keep(node *corev1.Node) bool { return r.allow(node, true) }

// admit reports whether a new pod may go to the node.
func (r nodeRules) admit(node *corev1.Node) bool {
	return r.allow(node, false) && (!node.Spec.Unschedulable || plugins.ToleratesCordon(r.spec.Tolerations))
}

// MayEvict reports whether the update could, on some cluster, delete running pods outside a
// rollout. If not, nothing needs to be looked up.
func (u *Update) MayEvict() bool {
	if !u.Controller.PinsPods() {
		return false
	}
	before, after := u.Before.Template, u.Controller.podSpec(u.After.Template)
	lostToleration := slices.ContainsFunc(before.Tolerations, func(was corev1.Toleration) bool {
		evicts := was.Effect == "" || was.Effect == corev1.TaintEffectNoExecute
		return evicts && !slices.ContainsFunc(after.Tolerations, func(is corev1.Toleration) bool { return is.MatchToleration(&was) })
	})
	newSelector := !labels.ValidatedSetSelector(after.NodeSelector).Matches(labels.Set(before.NodeSelector))
	newAffinity := state.RequiredNodes(after) != nil && !equality.Semantic.DeepEqual(state.RequiredNodes(before), state.RequiredNodes(after))
	return lostToleration || newSelector || newAffinity || after.NodeName != "" && after.NodeName != before.NodeName
}

// Evictions lists the pods that the controller deletes at once, because their nodes no longer
// qualify. It reads only the Template of each side.
func (u *Update) Evictions(ctx context.Context, snapshot *state.Snapshot) ([]Eviction, error) {
	if !u.Controller.PinsPods() {
		return nil, nil
	}
	before, after := u.nodeRules(u.Before.Template), u.nodeRules(u.After.Template)
	var evicted []Eviction
	for p, n := range snapshot.Bound(u.Pods(snapshot)) {
		if ctx.Err() == nil && !p.Terminating && before.keep(n.Object) && !after.keep(n.Object) {
			evicted = append(evicted, Eviction{Pod: p})
		}
	}
	return evicted, ctx.Err()
}
