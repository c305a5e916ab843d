package plugins

import (
	"cmp"
	"context"
	"slices"

	"berth/internal/scheduling/state"
)

// A Framework judges nodes for one pod, as pods stand in its Handle. It is not safe for concurrent use.
type Framework struct {
	cycle      cycleState
	isEligible state.Bitset
	// static filters look at the node alone, and dynamic ones at pods too. Both are in the scheduler's order.
	static, dynamic []registered
	resources       *nodeResources
	// ignored is the nominated pods that hold no room, because they are the ones being placed.
	ignored []*state.Pod
	// eligible and profile are made on first use.
	eligible []*state.NodeInfo
	profile  profile
}

type registered struct {
	filter
	plugin string
}

// NewFramework prepares the filters for a pod, on a Handle of its own.
func NewFramework(ctx context.Context, snapshot *state.Snapshot, pod *state.Pod, pinned bool) (*Framework, error) {
	return NewHandle(snapshot).NewFramework(ctx, pod, pinned)
}

// NewFramework prepares the filters. A pinned pod is bound to each node in turn, as a DaemonSet's
// is, and so is spread over that node alone. The only error is the context's.
func (h *Handle) NewFramework(ctx context.Context, pod *state.Pod, pinned bool) (*Framework, error) {
	f := &Framework{isEligible: slices.Clone(h.all), cycle: cycleState{
		Handle: h, pod: pod, pinned: pinned, filtering: true,
		selected: h.selectedNodes(ctx, pod), tolerated: h.toleratedNodes(ctx, pod), volumes: newVolumes(h.binder, pod),
	}}
	prepared := make([]registered, 0, len(filters))
	for _, entry := range filters {
		if !entry.scope.applies(&f.cycle) {
			continue
		}
		one := entry.preFilter(ctx, &f.cycle)
		if one == nil {
			continue
		}
		switch prepared = append(prepared, registered{one, entry.plugin}); one := one.(type) {
		case nodeFilter:
			f.isEligible.And(one.passing())
			f.static = prepared
		case *nodeResources:
			f.resources = one
		}
	}
	f.dynamic, f.cycle.filtering = prepared[len(f.static):], false
	return f, ctx.Err()
}

// Pod is the pod that is judged.
func (f *Framework) Pod() *state.Pod { return f.cycle.pod }

// Eligible lists, by name, the nodes that the pod's selectors and tolerations allow, full or not.
func (f *Framework) Eligible() []*state.NodeInfo {
	if f.eligible == nil {
		f.eligible = f.cycle.snapshot.NodesIn(f.isEligible)
	}
	return f.eligible
}

// EligibleSet is Eligible as a set.
func (f *Framework) EligibleSet() state.Bitset { return f.isEligible }

// Volumes holds the claims that the pod is judged with.
func (f *Framework) Volumes() *Volumes { return f.cycle.volumes }

// Capacity is how many such pods an eligible node has the resources for.
func (f *Framework) Capacity(n *state.NodeInfo) int64 { return f.resources.capacity(n) }

// Update is the Handle's.
func (f *Framework) Update(p *state.Pod, n *state.NodeInfo, delta int) { f.cycle.Update(p, n, delta) }

// UpdateBound is Update for each of the pods that is on a node.
func (f *Framework) UpdateBound(pods []*state.Pod, delta int) {
	for p, n := range f.cycle.snapshot.Bound(pods) {
		f.Update(p, n, delta)
	}
}

// IgnoreNominations makes these pods, and no others, hold no room on the nodes they are nominated for.
func (f *Framework) IgnoreNominations(pods []*state.Pod) { f.ignored = pods }

// Fits reports whether a node passes every filter.
func (f *Framework) Fits(n *state.NodeInfo) bool { return f.runFilters(n, func(*registered) {}) }

// runFilters calls failed with the first filter that a node fails, in the state in which it failed.
// Like the scheduler, it wants the node to pass both with and without the pods nominated for it.
func (f *Framework) runFilters(n *state.NodeInfo, failed func(*registered)) bool {
	if !f.isEligible.Has(n) {
		return passesAll(f.static, n, failed)
	}
	if len(n.NominatedPods) > 0 && f.cycle.pod.Node == "" {
		nominated := slices.DeleteFunc(slices.Clone(n.NominatedPods), func(p *state.Pod) bool {
			return p.Priority() < f.cycle.pod.Priority() || slices.Contains(f.ignored, p)
		})
		for _, p := range nominated {
			f.Try(p, n, 1)
		}
		passed := passesAll(f.dynamic, n, failed)
		for _, p := range slices.Backward(nominated) {
			f.Try(p, n, -1)
		}
		if !passed {
			return false
		}
	}
	return passesAll(f.dynamic, n, failed)
}

func passesAll(filters []registered, n *state.NodeInfo, failed func(*registered)) bool {
	for i := range filters {
		if !filters[i].passes(n) {
			failed(&filters[i])
			return false
		}
	}
	return true
}

// Full reports whether an eligible node can take no more until a pod leaves that very node.
func (f *Framework) Full(n *state.NodeInfo) bool {
	return slices.ContainsFunc(f.dynamic, func(one registered) bool {
		limited, ok := one.filter.(capacityFilter)
		return ok && limited.full(n)
	})
}

// RejectedDomain finds a domain of a node in which no node fits, as pods stand now.
func (f *Framework) RejectedDomain(n *state.NodeInfo) (state.Domain, bool) {
	for _, one := range f.dynamic {
		if byDomain, ok := one.filter.(topologyFilter); ok && !one.passes(n) {
			return byDomain.rejectedDomain(n), true
		}
	}
	return state.Domain{}, false
}

// Diagnose divides the nodes into those that fit and those that do not, the largest group first.
func (f *Framework) Diagnose(ctx context.Context) (fit []*state.NodeInfo, rejected []Rejection, err error) {
	type group struct {
		filter *registered
		key    string
	}
	// Group 0 is the nodes that fit. All are counted first, since lists that grow would be most of a preview's garbage.
	nodes, groups, sizes := f.cycle.snapshot.Nodes(), map[group]int32{}, []int{0}
	groupOf, all := make([]int32, len(nodes)), []Rejection{{}}
	for i, n := range nodes {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		f.runFilters(n, func(failing *registered) {
			groupOf[i] = memo(&groups, group{failing, failing.reasonKey(n)}, func(group) int32 {
				all, sizes = append(all, Rejection{Plugin: failing.plugin, Reason: failing.reason(n)}), append(sizes, 0)
				return int32(len(all) - 1)
			})
		})
		sizes[groupOf[i]]++
	}
	for i, at := range groupOf {
		all[at].Nodes = append(slices.Grow(all[at].Nodes, sizes[at]-len(all[at].Nodes)), nodes[i])
	}
	fit, rejected = all[0].Nodes, append(rejected, all[1:]...)
	slices.SortStableFunc(rejected, func(a, b Rejection) int { return cmp.Compare(len(b.Nodes), len(a.Nodes)) })
	return fit, rejected, nil
}
