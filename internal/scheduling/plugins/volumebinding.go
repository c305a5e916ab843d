package plugins

import (
	"context"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	volumehelper "k8s.io/component-helpers/storage/volume"

	"berth/internal/i18n"
	"berth/internal/scheduling/state"
)

// volumeBinding wants each claim to be bound to a volume that the node can reach, or to be able to get one there.
type volumeBinding struct{ volumes *Volumes }

func newVolumeBinding(_ context.Context, c *cycleState) filter { return volumeBinding{c.volumes} }

func mountable(claim state.Claim) bool {
	switch claim.Phase {
	case state.ClaimBound, state.ClaimWaiting, state.ClaimImmediate, state.ClaimUnknown:
		return true
	default:
		return false
	}
}

func (b *binder) reachableNodes(claim state.Claim) state.Bitset {
	if !mountable(claim) {
		return b.none
	}
	return b.nodesMatching(claim.NodeAffinity)
}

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

// unreachable is the first claim that a node cannot have, or nil.
func (f volumeBinding) unreachable(n *state.NodeInfo) *mountedClaim {
	mounts := f.volumes.replicas[0]
	for _, m := range mounts {
		if !m.claim.reachable.Has(n) {
			return m.claim
		}
	}
	if unbound := unboundClaims(mounts); len(unbound) > 0 {
		if set := f.volumes.requestSetOf(unbound); !set.nodes.Has(n) {
			return unbound[len(set.match(n.Slot))]
		}
	}
	return nil
}

func (f volumeBinding) passes(n *state.NodeInfo) bool {
	return f.volumes.Allowed().Has(n) || f.unreachable(n) == nil
}

func (f volumeBinding) reasonKey(n *state.NodeInfo) string {
	c := f.unreachable(n)
	if c.request == nil {
		return c.name
	}
	return c.name + " " + strconv.Itoa(int(c.request.obstacleOn(n)))
}

func (f volumeBinding) reason(n *state.NodeInfo) Reason {
	return Reason{Message: f.message(f.unreachable(n), n)}
}

func (f volumeBinding) message(c *mountedClaim, n *state.NodeInfo) i18n.Text {
	switch c.Phase {
	case state.ClaimMissing:
		return i18n.T("claim %s does not exist", c.name)
	case state.ClaimDeleting:
		return i18n.T("claim %s is being deleted", c.name)
	case state.ClaimLost:
		return i18n.T("claim %s has lost its volume", c.name)
	case state.ClaimWaiting:
		return f.whyNoVolume(c, n)
	case state.ClaimUnbound, state.ClaimImmediate:
		return f.whyUnbound(c, n)
	default:
		return i18n.T("the volume of claim %s cannot be reached from this node", c.name)
	}
}

// whyUnbound explains a claim that does not wait for its pod.
func (f volumeBinding) whyUnbound(c *mountedClaim, n *state.NodeInfo) i18n.Text {
	if c.Object == nil || c.Class != nil || c.Object.Spec.VolumeName != "" {
		if c.request != nil {
			return f.whyNoVolume(c, n)
		}
		return i18n.T("claim %s is not bound to a volume yet", c.name)
	}
	switch class := volumehelper.GetPersistentVolumeClaimClass(c.Object); {
	case c.request != nil && len(c.request.groups) > 0:
		return f.whyNoVolume(c, n)
	case class == "":
		return i18n.T("claim %s has no storage class, and no volume is bound to it", c.name)
	case c.Hidden:
		return i18n.T("the storage class of claim %s does not exist", c.name)
	default:
		return i18n.T("claim %s asks for the storage class %s, which does not exist", c.name, class)
	}
}

// An obstacle is why no volume is provisioned for a node.
type obstacle int

const (
	otherNodeSelected obstacle = iota
	noProvisioner
	outsideTopology
	noCapacity
)

func (p *provisioning) obstacleOn(n *state.NodeInfo) obstacle {
	switch {
	case p.selectedNode != "" && p.selectedNode != n.Name:
		return otherNodeSelected
	case p.class == nil:
		return noProvisioner
	case !p.inTopology.Has(n):
		return outsideTopology
	}
	return noCapacity
}

func (f volumeBinding) whyNoVolume(c *mountedClaim, n *state.NodeInfo) i18n.Text {
	switch c.request.obstacleOn(n) {
	case otherNodeSelected:
		return i18n.T("the volume of claim %s is being made for another node", c.name)
	case noProvisioner:
		return i18n.T("no free volume that suits claim %s can be reached from this node, and none is made on demand", c.name)
	case noCapacity:
		return i18n.T("the storage class of claim %s has too little capacity left for this node", c.name)
	default:
		if c.Hidden || f.volumes.storage.ClassesHidden {
			return i18n.T("the storage class of claim %s makes no volumes where this node is", c.name)
		}
		return i18n.T("the storage class %s of claim %s makes volumes only in %s", c.Class.Name, c.name, formatTerms(allowedTopologies(c.Class)))
	}
}

func formatTerms(selector *corev1.NodeSelector) string {
	var terms []string
	for _, term := range selector.NodeSelectorTerms {
		var all []string
		for _, r := range term.MatchExpressions {
			all = append(all, state.FormatRequirement(r))
		}
		terms = append(terms, strings.Join(all, ", "))
	}
	return strings.Join(terms, "; ")
}

func (f volumeBinding) nodeSelectors() []corev1.NodeSelector {
	var all []corev1.NodeSelector
	for _, m := range f.volumes.replicas[0] {
		selector := m.claim.NodeAffinity
		switch {
		case !mountable(m.claim.Claim):
			return []corev1.NodeSelector{{}}
		case m.claim.request != nil:
			selector = m.claim.request.nodeSelector()
		}
		if selector != nil {
			all = append(all, *selector)
		}
	}
	return all
}

// nodeSelector is what a new node must match for a volume to be had there, or nil if any will do.
func (r *volumeRequest) nodeSelector() *corev1.NodeSelector {
	var options []*corev1.NodeSelector
	if r.class != nil && r.selectedNode == "" {
		options = append(options, allowedTopologies(r.class))
	}
	for _, group := range r.groups {
		if group.left > 0 {
			options = append(options, state.RequiredByVolume(group.volumes[0].PersistentVolume))
		}
	}
	either := &corev1.NodeSelector{}
	for _, option := range options {
		if option == nil {
			return nil
		}
		either.NodeSelectorTerms = append(either.NodeSelectorTerms, option.NodeSelectorTerms...)
	}
	return either
}
