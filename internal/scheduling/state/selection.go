package state

import (
	"context"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"
)

// nodeVersions tells, for each slot, one state of its node from any other. It never changes: a write copies one page
// and the list of pages, so two snapshots that differ in a few nodes find those without a look at the rest.
type nodeVersions []*[wordSize]generation

var unusedPage [wordSize]generation

func (v nodeVersions) page(at int) *[wordSize]generation {
	if at < len(v) {
		return v[at]
	}
	return &unusedPage
}

func (v nodeVersions) withChanged(slot int) nodeVersions {
	changed, at := slices.Clone(v), slot/wordSize
	for len(changed) <= at {
		changed = append(changed, &unusedPage)
	}
	changed[at] = new(*changed[at])
	changed[at][slot%wordSize] = newGeneration()
	return changed
}

// A NodeCondition looks at the node alone. It is kept, so it must hold on to no snapshot, and be safe for concurrent use.
type NodeCondition func(*Node) bool

// A nodeSelection is the nodes that met a condition in the snapshot that last asked.
type nodeSelection struct {
	holds    NodeCondition
	versions nodeVersions
	nodes    Bitset
}

// nodeSelections is shared by a snapshot and all its forks. Forgetting one costs time, never correctness.
type nodeSelections = lru.Cache[string, nodeSelection]

func newNodeSelections() *nodeSelections {
	selections, _ := lru.New[string, nodeSelection](1 << 12) // fails only for a size below one
	return selections
}

// Select gives the nodes that meet a condition, which a key must tell from all others. It makes the condition once,
// and judges only the nodes that have changed since any fork asked. The set is wrong if the context has ended.
func (s *Snapshot) Select(ctx context.Context, key string, condition func() NodeCondition) Bitset {
	last, found := s.selections.Get(key)
	if !found {
		last.holds = condition()
	} else if len(last.nodes) == words(s.Slots()) && slices.Equal(last.versions, s.versions) {
		return last.nodes
	}
	nodes := s.NodeSet()
	copy(nodes, last.nodes)
	for at := range nodes {
		was, is := last.versions.page(at), s.versions.page(at)
		for i := 0; was != is && i < wordSize; i++ {
			if was[i] == is[i] {
				continue
			}
			n := s.existingNode(at*wordSize + i)
			if n != nil && ctx.Err() != nil {
				return nodes
			}
			nodes.SetTo(at*wordSize+i, n != nil && last.holds(n))
		}
	}
	s.selections.Add(key, nodeSelection{last.holds, s.versions, nodes})
	return nodes
}

func (s *Snapshot) existingNode(slot int) *Node {
	if slot < s.Slots() && s.NodeAt(slot) != nil {
		return s.NodeAt(slot).Node
	}
	return nil
}

// SelectBy is Select for a condition that is quick to make and to judge.
func (s *Snapshot) SelectBy(key string, holds NodeCondition) Bitset {
	return s.Select(context.Background(), key, func() NodeCondition { return holds })
}

// NodeSet makes a set of the given nodes.
func (s *Snapshot) NodeSet(nodes ...*NodeInfo) Bitset {
	set := NewBitset(s.Slots())
	for _, n := range nodes {
		set.Set(n.Slot)
	}
	return set
}

// Include adds a node to a set, and makes the set if it is nil.
func (s *Snapshot) Include(set *Bitset, n *NodeInfo) {
	if *set == nil {
		*set = s.NodeSet()
	}
	set.Set(n.Slot)
}

// AllNodes is Nodes as a set.
func (s *Snapshot) AllNodes() Bitset { return s.SelectBy("all", func(*Node) bool { return true }) }

// DownNodes is the nodes that are down.
func (s *Snapshot) DownNodes() Bitset {
	return s.SelectBy("down", func(n *Node) bool { return n.Down })
}

// NodesIn lists the nodes of a set, by name.
func (s *Snapshot) NodesIn(set Bitset) []*NodeInfo {
	nodes := make([]*NodeInfo, 0, set.Count())
	for _, n := range s.Nodes() {
		if set.Has(n) {
			nodes = append(nodes, n)
		}
	}
	return nodes
}
