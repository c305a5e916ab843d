package plugins

import (
	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
	"berth/internal/scheduling/state"
)

// cycleState is what the plugins share while they judge one pod.
type cycleState struct {
	*Handle
	pod *state.Pod
	// pinned is true for a pod that is bound to each node in turn, as a DaemonSet's is.
	pinned bool
	// selected is the nodes that match the pod's node selector and required node affinity, and tolerated those whose taints it tolerates.
	selected, tolerated state.Bitset
	volumes             *Volumes
	// exclusive is the pod's claims that admit one pod, by name.
	exclusive []exclusiveClaim
	// devices is nil unless the pod claims devices that are known.
	devices *dynamicResources
	// filtering is true while the filters are prepared.
	filtering bool
	counted   countedPods
	// ownRulesOnly keeps the rules of other pods out of the scores.
	ownRulesOnly bool
}

// A filter is one of the scheduler's, prepared for one pod.
type filter interface {
	passes(*state.NodeInfo) bool
	// reasonKey is equal for two failing nodes if, and only if, one reason serves both.
	reasonKey(*state.NodeInfo) string
	reason(*state.NodeInfo) Reason
}

// A nodeFilter looks at the node alone.
type nodeFilter interface {
	passing() state.Bitset
}

// passingNodes is the verdicts of a nodeFilter.
type passingNodes struct{ nodes state.Bitset }

func (f passingNodes) passing() state.Bitset { return f.nodes }

func (f passingNodes) passes(n *state.NodeInfo) bool { return f.nodes.Has(n) }

// A capacityFilter can rule a node out until a pod leaves that very node.
type capacityFilter interface {
	full(*state.NodeInfo) bool
}

// A topologyFilter rules out whole domains.
type topologyFilter interface {
	// rejectedDomain is a domain of a failing node in which every node fails.
	rejectedDomain(*state.NodeInfo) state.Domain
}

// A labelFilter is one that a node yet to be made would have to meet by its labels.
type labelFilter interface {
	nodeSelectors() []corev1.NodeSelector
}

// A scorer is one of the scheduler's, prepared for one pod.
type scorer interface {
	// score rates each of the nodes from 0 to maxScore. A rating may depend on which others are rated with it.
	score(nodes []*state.NodeInfo, into []int64)
}

// A Reason says why a node fails a filter.
type Reason struct {
	Message i18n.Text
	// Cause is the rules that failed, where a change to the pod could help. It is nil, or one of
	// NodeNameMismatch, UntoleratedTaints, UnmetRequirements, UnmetSpread, UnmetAffinity,
	// UnmetAntiAffinity and ExistingAntiAffinity.
	Cause any
	// MissingKey is the topology key that the node lacks, if that is why it fails.
	MissingKey string
}

func missingKey(key string, cause any) Reason {
	return Reason{Message: i18n.T("the node has no label %s", key), Cause: cause, MissingKey: key}
}

// A Rejection is the nodes that fail one filter for one reason.
type Rejection struct {
	Plugin string
	Reason Reason
	Nodes  []*state.NodeInfo
}

// OfVolumes reports whether the nodes cannot have the pod's volumes, whatever runs on them.
func (r Rejection) OfVolumes() bool { return r.Plugin == VolumeBinding || r.Plugin == VolumeZone }

// RejectionsOn gives what the rejections say of some nodes.
func RejectionsOn(all []Rejection, nodes state.Bitset) (some []Rejection) {
	for _, r := range all {
		if r.Nodes = state.Where(r.Nodes, nodes.Has); len(r.Nodes) > 0 {
			some = append(some, r)
		}
	}
	return some
}
