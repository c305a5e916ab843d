package simulate

import (
	"berth/internal/scheduling/plugins"
	"berth/internal/scheduling/state"
)

// A phase is how far a pod has come.
type phase int

const (
	pending phase = iota
	// starting has a node, and will be ready once nothing is in its way there.
	starting
	// unready has a node, and will not be ready.
	unready
	ready
	terminating
	gone
)

// A pod is one that a run has made, or one of the snapshot's that it follows.
type pod struct {
	// Pod is as the plugins last heard of it.
	*state.Pod
	// stored is the pod in the snapshot, and nil for one that the run has made. origin is the stored pod that it is or replaces.
	stored, origin *state.Pod
	phase          phase
	node           *state.NodeInfo

	// template is the pod that the plugins judge for it, if that is not one like itself. mounts replace the template's.
	template *state.Pod
	mounts   []plugins.Mount
	// bindings are the volumes that its claims were given with its node.
	bindings []*state.Binding
	// pinned is the only node that its controller lets it have.
	pinned *state.NodeInfo
	// victims must be gone before it starts.
	victims []*pod

	// observe, if set, tells its controller that it has left a phase. Other pods are replaced one for one.
	observe func(p *pod, was phase)
	// updated is true for a pod of the template that is being rolled out.
	updated bool
	// failing will not get ready, as the pod that it replaces did not.
	failing bool
	// placedAnyway is true for another workload's that would find a node without the change, so that its victims owe nothing to it.
	placedAnyway bool
}

// active reports whether the pod exists, and has not been deleted.
func (p *pod) active() bool { return p != nil && p.phase < terminating }

func (p *pod) isReady() bool { return p != nil && p.phase == ready }

// tally is 1 if something holds now and did not, -1 for the reverse, and otherwise 0.
func tally(was, is bool) int {
	switch {
	case is && !was:
		return 1
	case was && !is:
		return -1
	}
	return 0
}
