package plugins

import (
	"context"
	"iter"
	"slices"
	"sync"

	"berth/internal/scheduling/provision"
	"berth/internal/scheduling/state"
)

// A Handle is a snapshot, and the pods and volumes that a simulation has moved in it. All its frameworks see those moves.
// What a move does to its own node is held here once. Beyond that, only the plugins that count its class hear of it.
// It is not safe for concurrent use.
type Handle struct {
	snapshot *state.Snapshot
	// all is every node.
	all state.Bitset
	// selections has the sets of nodes that have been asked for, since the snapshot's cache of them takes a lock.
	selections map[selectionKey]state.Bitset
	// nodes has those that a pod has come to or left.
	nodes bySlot[movedNode]
	// rooms is empty until nodes are swept.
	rooms []rooms

	classes map[*state.PodClass]*movedClass
	// unlisted is the classes that have moved and that the snapshot has no pod of. Each of the followers is asked about those.
	unlisted  []*state.PodClass
	followers []follower
	// moves counts those so far.
	moves int

	binder *binder
	pools  map[*state.Pool]*provision.Pool
	// holdings is nil until a pod claims devices.
	holdings *deviceHoldings
	// anyHoldsDevices reports whether any pod on a node has, or should have, devices there.
	anyHoldsDevices func() bool
	// absoluteBalance is how the cluster's release scores BalancedAllocation.
	absoluteBalance bool
	scratch         scoreBuffers
}

type movedNode struct {
	state.Usage
	volumePods movedPods
}

type movedClass struct {
	counters []counter
	// moves are played back to each counter that subscribes later.
	moves []move
}

type move struct {
	placement
	delta, number int
}

type placement struct {
	pod  *state.Pod
	node *state.NodeInfo
}

// A counter hears that a pod has come to a node (+1) or left it (-1).
type counter func(p *state.Pod, n *state.NodeInfo, delta int)

// A follower gives the counter for the pods of a class, or nil if they do not bear on it.
type follower func(*state.PodClass) counter

// NewHandle begins with no pod moved. The snapshot must not change while it is in use.
func NewHandle(snapshot *state.Snapshot) *Handle {
	h := &Handle{
		snapshot: snapshot, all: snapshot.AllNodes(), nodes: newBySlot[movedNode](snapshot), absoluteBalance: snapshot.OlderThan(relativeBalanceRelease),
		selections: map[selectionKey]state.Bitset{}, classes: map[*state.PodClass]*movedClass{},
	}
	h.binder, h.anyHoldsDevices = newBinder(h), sync.OnceValue(func() bool { return len(boundWithDevices(snapshot)) > 0 })
	return h
}

// Update notes that a pod has come to a node (+1) or left it (-1).
func (h *Handle) Update(p *state.Pod, n *state.NodeInfo, delta int) {
	h.updateNode(p, n, delta)
	for _, r := range h.rooms {
		r.update(p, n, delta)
	}
	class := h.classes[p.PodClass]
	if class == nil {
		class = h.addClass(p.PodClass)
	}
	for _, count := range class.counters {
		count(p, n, delta)
	}
	h.moves++
	class.record(move{placement{p, n}, delta, h.moves})
}

func (h *Handle) updateNode(p *state.Pod, n *state.NodeInfo, delta int) {
	moved := h.nodes.get(n)
	if moved == nil {
		moved = &movedNode{Usage: n.Clone()}
		h.nodes.set(n, moved)
	}
	if moved.Update(p, delta); p.HasClaims() {
		moved.volumePods.update(p, delta)
		h.binder.update(p, n, delta)
	}
	if h.holdings != nil {
		h.holdings.update(p, n, delta)
	}
}

// record keeps nothing of a move that is taken back.
func (c *movedClass) record(m move) {
	if last := len(c.moves) - 1; last >= 0 && c.moves[last].placement == m.placement && c.moves[last].delta == -m.delta {
		c.moves = c.moves[:last]
	} else {
		c.moves = append(c.moves, m)
	}
}

func (h *Handle) addClass(class *state.PodClass) *movedClass {
	if !h.snapshot.HasClass(class) {
		h.unlisted = append(h.unlisted, class)
		for _, counterFor := range h.followers {
			h.subscribe(class, nil, counterFor)
		}
	}
	return h.class(class)
}

func (h *Handle) class(class *state.PodClass) *movedClass {
	return memo(&h.classes, class, func(*state.PodClass) *movedClass { return &movedClass{} })
}

// follow has a plugin count the pods that are on nodes, now and after every move. Of the snapshot's classes, it asks only about the candidates.
func (h *Handle) follow(ctx context.Context, candidates iter.Seq[*state.Members], counterFor follower) {
	for members := range candidates {
		if ctx.Err() != nil {
			return
		}
		h.subscribe(members.Class, members.Pods, counterFor)
	}
	for _, class := range h.unlisted {
		h.subscribe(class, nil, counterFor)
	}
	h.followers = append(h.followers, counterFor)
}

func (h *Handle) subscribe(class *state.PodClass, stored []*state.Pod, counterFor follower) {
	count := counterFor(class)
	if count == nil {
		return
	}
	for p, n := range h.snapshot.Bound(stored) {
		count(p, n, 1)
	}
	moved := h.class(class)
	for _, m := range moved.moves {
		count(m.pod, m.node, m.delta)
	}
	moved.counters = append(moved.counters, count)
}

// movesSoFar lists those of all classes, in order.
func (h *Handle) movesSoFar() (all []move) {
	for _, class := range h.classes {
		all = append(all, class.moves...)
	}
	slices.SortFunc(all, func(a, b move) int { return a.number - b.number })
	return all
}

// usage is a node's as pods stand now.
func (h *Handle) usage(n *state.NodeInfo) *state.Usage {
	if moved := h.nodes.get(n); moved != nil {
		return &moved.Usage
	}
	return &n.Usage
}

// A selectionKey tells one condition on nodes from all others. Its kind is a plugin, or the effect of the taints that it looks at.
type selectionKey struct{ kind, rules string }

func (k selectionKey) String() string { return k.kind + " " + k.rules }

// selectNodes is the snapshot's Select. The set must not be changed.
func (h *Handle) selectNodes(ctx context.Context, key selectionKey, condition func() state.NodeCondition) state.Bitset {
	return memo(&h.selections, key, func(selectionKey) state.Bitset { return h.snapshot.Select(ctx, key.String(), condition) })
}

// memo computes a map's value once, and makes the map on first use.
func memo[K comparable, V any](known *map[K]V, key K, compute func(K) V) V {
	value, found := (*known)[key]
	if !found {
		if value = compute(key); *known == nil {
			*known = map[K]V{}
		}
		(*known)[key] = value
	}
	return value
}
