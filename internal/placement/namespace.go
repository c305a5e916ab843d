package placement

import (
	"iter"
	"maps"
	"slices"
	"unique"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
)

// A cohort is the pods that share their traits. A selector is matched once for them all.
type cohort struct {
	*traits
	pods []*Pod
}

// A namespace indexes its pods by everything that a filter or a workload looks them up by.
type namespace struct {
	pods    map[string]*Pod
	cohorts map[*traits]*cohort
	byLabel map[unique.Handle[label]][]*cohort
	byOwner map[Owner][]*cohort
	// claimUsers counts the bound pods that mount each claim.
	claimUsers map[string]int
}

func newNamespace() *namespace {
	return &namespace{
		pods:       map[string]*Pod{},
		cohorts:    map[*traits]*cohort{},
		byLabel:    map[unique.Handle[label]][]*cohort{},
		byOwner:    map[Owner][]*cohort{},
		claimUsers: map[string]int{},
	}
}

// namespace is empty, never nil, where there are no pods.
func (m *Model) namespace(name string) *namespace {
	if ns := m.namespaces[name]; ns != nil {
		return ns
	}
	return &namespace{}
}

func (ns *namespace) add(p *Pod) *cohort {
	c := ns.cohorts[p.traits]
	if c == nil {
		c = &cohort{traits: p.traits}
		ns.index(c)
	}
	c.pods = append(c.pods, p)
	ns.pods[p.Name] = p
	ns.countClaims(p, 1)
	return c
}

func (ns *namespace) remove(p *Pod) *cohort {
	c := ns.cohorts[p.traits]
	if c.pods = without(c.pods, p); len(c.pods) == 0 {
		ns.unindex(c)
	}
	delete(ns.pods, p.Name)
	ns.countClaims(p, -1)
	return c
}

func (ns *namespace) index(c *cohort) {
	ns.cohorts[c.traits] = c
	for _, l := range c.labels {
		ns.byLabel[l] = append(ns.byLabel[l], c)
	}
	for _, owner := range c.owners() {
		ns.byOwner[owner] = append(ns.byOwner[owner], c)
	}
}

func (ns *namespace) unindex(c *cohort) {
	delete(ns.cohorts, c.traits)
	for _, l := range c.labels {
		unlist(ns.byLabel, l, c)
	}
	for _, owner := range c.owners() {
		unlist(ns.byOwner, owner, c)
	}
}

func unlist[K, V comparable](index map[K][]V, key K, value V) {
	if index[key] = without(index[key], value); len(index[key]) == 0 {
		delete(index, key)
	}
}

func (ns *namespace) countClaims(p *Pod, delta int) {
	if p.Node == "" {
		return
	}
	for _, claim := range p.claims {
		tally(ns.claimUsers, claim, delta)
	}
}

// matching yields the cohorts that a selector matches.
func (ns *namespace) matching(selector labels.Selector) iter.Seq[*cohort] {
	return func(yield func(*cohort) bool) {
		for c := range ns.candidates(selector) {
			if selector.Matches(c.labels) && !yield(c) {
				return
			}
		}
	}
}

// candidates is the shortest index entry that a selector names, or every cohort if it names none.
func (ns *namespace) candidates(selector labels.Selector) iter.Seq[*cohort] {
	var fewest []*cohort
	_, selects := selector.Requirements()
	narrowed := !selects
	for labels := range insistedOn(selector) {
		var listed []*cohort
		for _, l := range labels {
			listed = append(listed, ns.byLabel[l]...)
		}
		if !narrowed || len(listed) < len(fewest) {
			fewest, narrowed = listed, true
		}
	}
	if narrowed {
		return slices.Values(fewest)
	}
	return maps.Values(ns.cohorts)
}

// insistedOn yields, for each requirement that names values, the labels of which a match must have one.
func insistedOn(selector labels.Selector) iter.Seq[labelSet] {
	return func(yield func(labelSet) bool) {
		requirements, _ := selector.Requirements()
		for _, r := range requirements {
			if op := r.Operator(); op != selection.In && op != selection.Equals && op != selection.DoubleEquals {
				continue
			}
			var either labelSet
			for value := range r.Values() {
				either = append(either, unique.Make(label{r.Key(), value}))
			}
			if !yield(either) {
				return
			}
		}
	}
}
