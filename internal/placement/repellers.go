package placement

import "unique"

// repellers indexes the required anti-affinity terms of existing pods by whom they can match, so
// that an incoming pod meets only those that name one of its labels.
type repellers map[target][]repeller

// A target has no namespace for a term that reaches beyond its own, and no label for one that insists on none.
type target struct {
	namespace string
	label     unique.Handle[label]
}

// A repeller is one term of a cohort's anti-affinity.
type repeller struct {
	*cohort
	index int
}

func (r repeller) term() podTerm { return r.repels[r.index] }

// targets gives a label for each value that the term's first requirement of a value allows.
func (r repeller) targets() []target {
	namespace := r.Namespace
	if r.term().reachesFar() {
		namespace = ""
	}
	for labels := range insistedOn(r.term().selector) {
		targets := make([]target, len(labels))
		for i, l := range labels {
			targets[i] = target{namespace, l}
		}
		return targets
	}
	return []target{{namespace: namespace}}
}

func (all repellers) add(c *cohort) {
	for i := range c.repels {
		r := repeller{c, i}
		for _, t := range r.targets() {
			all[t] = append(all[t], r)
		}
	}
}

func (all repellers) remove(c *cohort) {
	for i := range c.repels {
		r := repeller{c, i}
		for _, t := range r.targets() {
			unlist(all, t, r)
		}
	}
}

// suspects lists, once each, the terms that may match a pod.
func (all repellers) suspects(p *Pod) []repeller {
	var found []repeller
	for _, namespace := range []string{p.Namespace, ""} {
		found = append(found, all[target{namespace: namespace}]...)
		for _, l := range p.labels {
			found = append(found, all[target{namespace, l}]...)
		}
	}
	return found
}
