package plugins

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"berth/internal/scheduling/state"
)

// nodesMatching shows a volume's affinity the node's labels and not its name, as the scheduler does.
func (b *binder) nodesMatching(affinity *corev1.NodeSelector) state.Bitset {
	if affinity == nil {
		return b.all
	}
	return memo(&b.handle.selections, volumeKey(VolumeBinding, affinity), func(key selectionKey) state.Bitset {
		if !b.isLocal(affinity) {
			return b.snapshot.Select(context.Background(), key.String(), func() state.NodeCondition { return matchesLabels(affinity) })
		}
		// There are too many local volumes for the snapshot to remember, and each needs a look at few nodes.
		nodes := b.snapshot.NodeSet()
		for _, term := range affinity.NodeSelectorTerms {
			candidates := candidateNodes(b.snapshot, term)
			if len(term.MatchExpressions)+len(term.MatchFields) > 1 {
				matches := matchesLabels(affinity)
				candidates = state.Where(candidates, func(n *state.NodeInfo) bool { return matches(n.Node) })
			}
			for _, n := range candidates {
				nodes.Set(n.Slot)
			}
		}
		return nodes
	})
}

// isLocal reports whether each term names nodes, by a label that few of them share.
func (b *binder) isLocal(affinity *corev1.NodeSelector) bool {
	const fewNodes = 8
	return !slices.ContainsFunc(affinity.NodeSelectorTerms, func(term corev1.NodeSelectorTerm) bool {
		r := narrowest(b.snapshot, term)
		return r == nil || b.snapshot.CountLabelled(r.Key) > fewNodes*len(b.snapshot.SharedTopology(r.Key).Values)
	})
}

func volumeKey(plugin string, rules *corev1.NodeSelector) selectionKey {
	encoded, _ := rules.Marshal() // generated code that cannot fail
	return selectionKey{plugin, string(encoded)}
}

func matchesLabels(affinity *corev1.NodeSelector) state.NodeCondition {
	selector := nodeaffinity.NewLazyErrorNodeSelector(affinity)
	return func(n *state.Node) bool {
		matches, _ := selector.Match(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: n.Object.Labels}})
		return matches
	}
}

// narrowest gives, of a term's requirements that list values, the one whose key has the most. It is nil if there is none.
func narrowest(snapshot *state.Snapshot, term corev1.NodeSelectorTerm) (found *state.Requirement) {
	domains := -1
	for i, r := range term.MatchExpressions {
		if r.Operator != corev1.NodeSelectorOpIn {
			continue
		}
		if count := len(snapshot.SharedTopology(r.Key).Values); count > domains {
			found, domains = &term.MatchExpressions[i], count
		}
	}
	return found
}

// candidateNodes narrows the nodes by index, so that a local volume costs one node and not all.
func candidateNodes(snapshot *state.Snapshot, term corev1.NodeSelectorTerm) []*state.NodeInfo {
	r := narrowest(snapshot, term)
	if r == nil {
		return snapshot.Nodes()
	}
	var nodes []*state.NodeInfo
	for _, value := range r.Values {
		nodes = append(nodes, snapshot.NodesWith(r.Key, value)...)
	}
	return nodes
}
