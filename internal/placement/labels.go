package placement

import (
	"maps"
	"slices"
	"unique"

	"k8s.io/apimachinery/pkg/labels"
)

type label struct{ key, value string }

// A labelSet is a pod's labels at eight bytes each. It implements labels.Labels.
type labelSet []unique.Handle[label]

func newLabelSet(from map[string]string) labelSet {
	set := make(labelSet, 0, len(from))
	for _, key := range slices.Sorted(maps.Keys(from)) {
		set = append(set, unique.Make(label{key, from[key]}))
	}
	return set
}

// CompactLabels holds labels in far less room than a map takes.
func CompactLabels(from map[string]string) labels.Labels { return newLabelSet(from) }

func (s labelSet) Lookup(key string) (string, bool) {
	for _, handle := range s {
		if l := handle.Value(); l.key == key {
			return l.value, true
		}
	}
	return "", false
}

func (s labelSet) Has(key string) bool {
	_, found := s.Lookup(key)
	return found
}

func (s labelSet) Get(key string) string {
	value, _ := s.Lookup(key)
	return value
}

func (s labelSet) asMap() map[string]string {
	all := make(map[string]string, len(s))
	for _, handle := range s {
		all[handle.Value().key] = handle.Value().value
	}
	return all
}
