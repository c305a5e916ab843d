package plugins

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"berth/internal/scheduling/state"
)

// topologyCounts counts pods in each domain of a topology.
type topologyCounts struct {
	*state.Topology
	// pages take memory only around the domains that have had a pod.
	pages []*[domainsInPage]int32
	total int
}

const domainsInPage = 32

func newTopologyCounts(snapshot *state.Snapshot, key string) *topologyCounts {
	topology := snapshot.SharedTopology(key)
	return &topologyCounts{Topology: topology, pages: make([]*[domainsInPage]int32, len(topology.Values)/domainsInPage+1)}
}

// add ignores a node without the key.
func (c *topologyCounts) add(n *state.NodeInfo, delta int) {
	domain := c.DomainOf(n).Index
	if domain == state.NoDomain {
		return
	}
	page := &c.pages[uint(domain)/domainsInPage]
	if *page == nil {
		*page = new([domainsInPage]int32)
	}
	(*page)[uint(domain)%domainsInPage] += int32(delta)
	c.total += delta
}

// counter counts each pod so many times.
func (c *topologyCounts) counter(weight int) counter {
	return func(_ *state.Pod, n *state.NodeInfo, delta int) { c.add(n, weight*delta) }
}

// followTerm counts the pods that a term of the pod matches.
func (c *cycleState) followTerm(ctx context.Context, term state.AffinityTerm, count counter) {
	if ctx.Err() != nil {
		return
	}
	c.follow(ctx, c.snapshot.MatchingTerm(term, c.pod.Namespace), func(class *state.PodClass) counter {
		if c.snapshot.TermMatches(term, c.pod.Namespace, class) {
			return count
		}
		return nil
	})
}

// together is nil if there are none.
func together(counters []counter) counter {
	if len(counters) == 0 {
		return nil
	}
	return func(p *state.Pod, n *state.NodeInfo, delta int) {
		for _, count := range counters {
			count(p, n, delta)
		}
	}
}

// around counts the pods in a node's domain: none, for a node without the key.
func (c *topologyCounts) around(n *state.NodeInfo) int { return c.in(c.DomainOf(n).Index) }

func (c *topologyCounts) in(domain int) int {
	if domain == state.NoDomain {
		return 0
	}
	if page := c.pages[uint(domain)/domainsInPage]; page != nil {
		return int(page[uint(domain)%domainsInPage])
	}
	return 0
}

// reasonKey tells the nodes that fail the rule of this index by its counts from those that lack its key.
func (c *topologyCounts) reasonKey(index int, n *state.NodeInfo) string {
	if c.Covers(n) {
		return strconv.Itoa(index)
	}
	return "no key " + strconv.Itoa(index)
}

// above lists the values of the domains that hold more pods than that.
func (c *topologyCounts) above(pods int) []string {
	var values []string
	for domain, value := range c.Values {
		if c.in(domain) > pods {
			values = append(values, value)
		}
	}
	return values
}

// countsByKey holds counts under any number of keys.
type countsByKey []*topologyCounts

// of adds the key if it is new, and keeps the keys in order.
func (all *countsByKey) of(snapshot *state.Snapshot, key string) *topologyCounts {
	at, found := slices.BinarySearchFunc(*all, key, func(c *topologyCounts, key string) int { return strings.Compare(c.Key, key) })
	if !found {
		*all = slices.Insert(*all, at, newTopologyCounts(snapshot, key))
	}
	return (*all)[at]
}
