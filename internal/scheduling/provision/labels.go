package provision

import (
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/scheduling/state"
)

// unseen stands for a label value that nothing names, such as a new node's host name.
const unseen = "\x00"

// requirements are held by their canonical key.
type requirements map[string][]state.Requirement

func (all requirements) with(more []state.Requirement) requirements {
	joined := maps.Clone(all)
	for _, r := range more {
		key := canonical(r.Key)
		joined[key] = append(slices.Clip(joined[key]), r)
	}
	return joined
}

func (all requirements) allow(key, value string, present bool) bool {
	return !slices.ContainsFunc(all[key], func(r state.Requirement) bool { return !state.Satisfies(r, value, present) })
}

// listed gives the only values that a key may have, or nil if no requirement lists them.
func (all requirements) listed(key string) []string {
	for _, r := range all[key] {
		if r.Operator == corev1.NodeSelectorOpIn {
			return r.Values
		}
	}
	return nil
}

// representatives has a value from each class that the requirements on a key tell apart.
func (all requirements) representatives(key string) []string {
	var values []string
	for _, r := range all[key] {
		if r.Operator != corev1.NodeSelectorOpNotIn {
			values = append(values, r.Values...)
		}
		for _, value := range r.Values {
			if number, err := strconv.Atoi(value); err == nil {
				values = append(values, strconv.Itoa(number-1), strconv.Itoa(number+1))
			}
		}
	}
	fresh := unseen
	for slices.ContainsFunc(all[key], func(r state.Requirement) bool { return slices.Contains(r.Values, fresh) }) {
		fresh += unseen // an earlier new node has it
	}
	return append(values, fresh)
}

// labels gives those of a new node that meets the requirements, or nil if the pool can make none.
func (p *Pool) labels(wanted []state.Requirement) map[string]string {
	all, labels := p.bounds.with(wanted), map[string]string{}
	maps.Copy(labels, p.Labels)
	for _, r := range wanted {
		key := canonical(r.Key)
		values, always := p.values(r.Key, all)
		if len(values) == 0 && state.Satisfies(r, "", false) || !always && all.allow(key, "", false) {
			continue
		}
		at := slices.IndexFunc(values, func(value string) bool { return all.allow(key, value, true) })
		if at < 0 {
			return nil
		}
		labels[r.Key] = values[at]
		if key == corev1.LabelTopologyZone {
			// Another pod's volume may name the zone by another key.
			for _, alias := range zoneKeys {
				labels[alias] = values[at]
			}
		}
	}
	return labels
}

// values lists those worth trying for a new node's label, and says whether the node always has it.
func (p *Pool) values(asked string, all requirements) (values []string, always bool) {
	key := canonical(asked)
	_, universal := universalKeys[key]
	switch {
	case key == corev1.LabelHostname:
		return []string{unseen}, true
	case key == corev1.LabelTopologyZone && len(p.Zones) > 0:
		return p.Zones, true
	case !universal && !p.sets(asked):
		return p.seenOnOwnNodes(asked), false
	case p.bounds.listed(key) != nil:
		return p.bounds.listed(key), true
	}
	for _, known := range [][]string{p.seenInCluster(key), universalKeys[key], wellKnownValues[key]} {
		if len(known) > 0 {
			return known, true
		}
	}
	return all.representatives(key), universal
}

// sets reports whether the autoscaler knows that it can give a node the label. It adds none for a label that
// something else would put on later.
func (p *Pool) sets(key string) bool {
	return slices.ContainsFunc(p.bounds[canonical(key)], func(r state.Requirement) bool { return r.Key == key }) || !p.Declared && providerSets(p.Provider, key)
}

// seenOnOwnNodes serves the autoscalers that model a new node on those it has, or of which nothing is known.
func (p *Pool) seenOnOwnNodes(key string) (values []string) {
	if providerKeys[p.Provider] != nil {
		return nil
	}
	for _, n := range p.nodes {
		if value, found := n.Object.Labels[key]; found && !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values
}

// seenInCluster gives the values of a label that the pool is not free to choose: where the cluster is and, for a
// declared pool, what its machines are.
func (p *Pool) seenInCluster(key string) []string {
	place := key == corev1.LabelTopologyZone || key == corev1.LabelTopologyRegion || key == zoneIDKey
	switch {
	case key == zoneIDKey && len(p.ZoneIDs) > 0:
		return p.ZoneIDs
	case !place && !p.Declared || p.model.CountLabelled(key) == 0:
		return nil
	case !place && len(p.seenOnOwnNodes(key)) > 0:
		return p.seenOnOwnNodes(key)
	}
	return p.model.Topology(key).Values
}
