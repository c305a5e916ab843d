// Package provision says which node an autoscaler's pool could add for some pods. What it cannot know of a cloud
// it takes to be in the pods' favour, so that "none" is certain and an offer is no promise.
package provision

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/scheduling/state"
)

// A Pool is one of a snapshot's, with what is left under its limits. It is not safe for concurrent use.
type Pool struct {
	*state.Pool
	// snapshot is the cluster as it is, and model the one that its new nodes are modelled on.
	snapshot, model *state.Snapshot
	// nodes is a sample of those that it has made.
	nodes []*state.NodeInfo
	// daemons is what DaemonSets take of each new node.
	daemons state.Resources
	left    state.Resources
	// reserved is what the pods of earlier changes request of nodes that it is yet to add.
	reserved state.Resources
	// bounds is its labels and requirements.
	bounds requirements
	types  map[string]machine
}

// sampleSize bounds the nodes that stand for a pool, or for an instance type.
const sampleSize = 16

// Pools prepares those of a snapshot that add nodes for pending pods with these tolerations.
func Pools(snapshot *state.Snapshot, tolerations []corev1.Toleration) []*Pool {
	var pools []*Pool
	for i := range snapshot.Objects.Pools {
		if pool := &snapshot.Objects.Pools[i]; pool.Serves(tolerations) {
			pools = append(pools, NewPool(snapshot, pool))
		}
	}
	return pools
}

// NewPool prepares one pool.
func NewPool(snapshot *state.Snapshot, pool *state.Pool) *Pool {
	model := beforeOutage(snapshot)
	p := &Pool{Pool: pool, snapshot: snapshot, model: model, nodes: sample(model.NodesOf(pool)), reserved: snapshot.Reserved(pool.Name), types: map[string]machine{}}
	p.bounds = requirements{}.with(slices.Concat(state.AsRequirements(pool.Labels), pool.Requirements))
	limits, used := state.NewResources(pool.Limits), usedBy(snapshot, pool)
	for name := range pool.Limits {
		taken := used.Of(name)
		if name == state.ResourceNodes {
			taken = max(taken, int64(len(snapshot.NodesOf(pool))))
		}
		p.left = append(p.left, state.Resource{Name: name, Value: limits.Of(name) - taken})
	}
	p.daemons = p.daemonRequests()
	return p
}

func sample(nodes []*state.NodeInfo) []*state.NodeInfo {
	picked := make([]*state.NodeInfo, min(len(nodes), sampleSize))
	for i := range picked {
		picked[i] = nodes[i*len(nodes)/len(picked)]
	}
	return picked
}

// daemonRequests adds up the DaemonSets that run on all the pool's nodes. For a pool that has none, it takes those
// that run all over the cluster and would run on its nodes too.
func (p *Pool) daemonRequests() (total state.Resources) {
	nodes := p.nodes
	if len(nodes) == 0 {
		nodes = sample(p.model.Nodes())
	}
	seen := map[state.Ref]int{}
	for i, n := range nodes {
		for _, pod := range n.Pods {
			if pod.Owner.Kind != "DaemonSet" || seen[pod.Workload()] != i {
				continue
			}
			if seen[pod.Workload()]++; i == len(nodes)-1 && (len(p.nodes) > 0 || p.admits(&pod.Spec)) {
				total = total.Plus(pod.Requests, 1)
			}
		}
	}
	return total
}

// An Offer is a node that a pool could add.
type Offer struct {
	Pool   *Pool
	Labels map[string]string
	// Allocatable is what the DaemonSets leave for other pods.
	Allocatable state.Resources
	// capacity is what it counts for against the pool's limits.
	capacity state.Resources
	requests state.Resources
	// fixed is true if its size is known, and not made to measure.
	fixed bool
}

// Offer gives the smallest node that matches every selector and has room for the requests, or nil.
func (p *Pool) Offer(selectors []corev1.NodeSelector, requests state.Resources) *Offer {
	if outage := p.snapshot.Objects.Outage; outage != nil && outage.Elsewhere != nil {
		selectors = append(slices.Clip(selectors), *outage.Elsewhere)
	}
	return p.search(selectors, nil, slices.Clone(requests).Plus(p.daemons, 1))
}

// AnyCouldAdd reports whether a pool of which nothing is known could add a node that matches every selector.
func AnyCouldAdd(snapshot *state.Snapshot, selectors []corev1.NodeSelector) bool {
	unknown := &state.Pool{}
	for _, selector := range selectors {
		for _, term := range selector.NodeSelectorTerms {
			for _, r := range term.MatchExpressions {
				if !state.Satisfies(r, "", false) && !slices.ContainsFunc(unknown.Requirements, func(other state.Requirement) bool { return other.Key == r.Key }) {
					unknown.Requirements = append(unknown.Requirements, state.Exists(r.Key))
				}
			}
		}
	}
	return NewPool(snapshot, unknown).Offer(selectors, nil) != nil
}

// admits reports whether the pool could add a node that a pod's selectors and tolerations allow, of whatever size.
func (p *Pool) admits(spec *corev1.PodSpec) bool {
	return p.Serves(spec.Tolerations) && p.Offer(state.NodeSelectors(spec), nil) != nil
}

// search tries each term of the first selector, beside the requirements chosen so far.
func (p *Pool) search(selectors []corev1.NodeSelector, chosen []state.Requirement, requests state.Resources) *Offer {
	if len(selectors) == 0 {
		return p.offer(chosen, requests)
	}
	for _, term := range selectors[0].NodeSelectorTerms {
		byName := slices.ContainsFunc(term.MatchFields, func(r state.Requirement) bool { return !state.Satisfies(r, unseen, true) })
		if byName || len(term.MatchExpressions)+len(term.MatchFields) == 0 {
			continue
		}
		all := slices.Concat(chosen, term.MatchExpressions)
		if len(selectors[0].NodeSelectorTerms) > 1 && p.labels(all) == nil {
			continue // before the choices multiply
		}
		if offer := p.search(selectors[1:], all, requests); offer != nil {
			return offer
		}
	}
	return nil
}

func (p *Pool) offer(wanted []state.Requirement, requests state.Resources) *Offer {
	labels := p.labels(wanted)
	if labels == nil {
		return nil
	}
	var best *Offer
	all := p.bounds.with(wanted)
	for _, m := range p.machines(all) {
		capacity, allocatable := p.size(m, all, requests)
		if allocatable == nil {
			continue
		}
		offer := &Offer{Pool: p, Labels: labels, Allocatable: allocatable.Plus(p.daemons, -1), capacity: capacity, requests: requests, fixed: m.allocatable != nil}
		if offer.Affordable() && (best == nil || capacity.Of(corev1.ResourceCPU) < best.capacity.Of(corev1.ResourceCPU)) {
			best = offer
		}
	}
	return best
}

// Affordable reports whether the node stays within every limit, as Karpenter asks of each that it launches.
// Pods that have reserved room may share it, so only their requests count against it.
func (o *Offer) Affordable() bool {
	reserved := o.Pool.reserved
	return !slices.ContainsFunc(o.Pool.left, func(left state.Resource) bool {
		if left.Name == state.ResourceNodes && o.fixed && slices.ContainsFunc(reserved, func(r state.Resource) bool {
			each := o.Allocatable.Of(r.Name)
			return each > 0 && (r.Value+o.requests.Of(r.Name)-o.Pool.daemons.Of(r.Name)-1)/each >= left.Value
		}) {
			return true
		}
		return o.capacity.Of(left.Name) > left.Value || len(reserved) > 0 && reserved.Of(left.Name)+o.requests.Of(left.Name) > left.Value
	})
}

// Unlimited is the pool as if it had no limits.
func (p *Pool) Unlimited() *Pool {
	unlimited := *p
	unlimited.left = nil
	return &unlimited
}

// Charge counts the node against its pool's limits (+1), or takes that back (-1).
func (o *Offer) Charge(times int) {
	for i := range o.Pool.left {
		left := &o.Pool.left[i]
		left.Value -= o.capacity.Of(left.Name) * int64(times)
	}
}

// Node makes the offered node, ready and past its startup taints.
func (o *Offer) Node(name string) *state.Node {
	object := &corev1.Node{Spec: corev1.NodeSpec{Taints: o.Pool.Taints}}
	object.Name, object.Labels = name, maps.Clone(o.Labels)
	object.Labels[corev1.LabelHostname] = name
	object.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
	node := state.NewNode(object)
	node.Allocatable, node.Planned = o.Allocatable, true
	return node
}

// Starting gives the pool's nodes that still have a startup taint, as they will be once they are set up.
func (p *Pool) Starting() (nodes []*state.Node) {
	if len(p.StartupTaints) == 0 {
		return nil
	}
	atStartup := func(taint corev1.Taint) bool {
		return slices.ContainsFunc(p.StartupTaints, func(startup corev1.Taint) bool { return startup.MatchTaint(&taint) })
	}
	for _, n := range p.snapshot.NodesOf(p.Pool) {
		if !slices.ContainsFunc(n.Object.Spec.Taints, atStartup) || n.Object.Labels[initializedKey] == "true" {
			continue
		}
		node := *n.Node
		node.Object, node.Ready, node.Down, node.Planned = n.Object.DeepCopy(), true, false, true
		node.Object.Spec.Taints = slices.DeleteFunc(node.Object.Spec.Taints, func(taint corev1.Taint) bool {
			return atStartup(taint) || taint.Key == corev1.TaintNodeNotReady || taint.Key == "karpenter.sh/unregistered"
		})
		nodes = append(nodes, &node)
	}
	return nodes
}
