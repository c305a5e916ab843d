package plugins

import (
	"context"
	"iter"

	"berth/internal/scheduling/state"
)

// countedPods is what a framework knows of the pods that its affinity and spread filters count.
type countedPods struct {
	counters map[*state.PodClass][]counter
	// heard counts the moves that the Handle has told of.
	heard int
	// nodes have had such a pod, and lowerNodes one that the framework's pod could preempt. Each is nil while it is empty.
	nodes, lowerNodes state.Bitset
}

// follow is the Handle's, and notes what the filters count.
func (c *cycleState) follow(ctx context.Context, candidates iter.Seq[*state.Members], counterFor follower) {
	if !c.filtering {
		c.Handle.follow(ctx, candidates, counterFor)
		return
	}
	c.Handle.follow(ctx, candidates, func(class *state.PodClass) counter {
		count, counted := counterFor(class), &c.counted
		if count == nil {
			return nil
		}
		if counted.counters == nil {
			counted.counters = map[*state.PodClass][]counter{}
		}
		counted.counters[class] = append(counted.counters[class], count)
		lower := class.Priority() < c.pod.Priority()
		return func(p *state.Pod, n *state.NodeInfo, delta int) {
			counted.heard++
			if c.snapshot.Include(&counted.nodes, n); lower {
				c.snapshot.Include(&counted.lowerNodes, n)
			}
			count(p, n, delta)
		}
	})
}

// CountedNodes has every node with a pod whose going could open a domain that RejectedDomain finds, and may have
// more. lower has those where that pod is of a lower priority. Either may be nil for none.
func (f *Framework) CountedNodes() (all, lower state.Bitset) {
	return f.cycle.counted.nodes, f.cycle.counted.lowerNodes
}

// Try is Update for this framework's filters alone, and takes far less. The pod must be of the snapshot, or have been
// moved by Update. The move must be taken back, by Try, before anything is scored, or another framework is used.
func (f *Framework) Try(p *state.Pod, n *state.NodeInfo, delta int) {
	f.cycle.updateNode(p, n, delta)
	for _, count := range f.cycle.counted.counters[p.PodClass] {
		count(p, n, delta)
	}
}

// Version changes with every move or binding that can change the verdict on another node than its own.
func (f *Framework) Version() int {
	version := f.cycle.counted.heard + f.cycle.binder.rebindings
	for _, claim := range f.cycle.exclusive {
		version += claim.moves
	}
	if f.cycle.devices != nil {
		version += f.cycle.devices.changes
	}
	return version
}
