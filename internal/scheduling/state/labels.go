package state

import (
	"maps"
	"slices"
	"unique"
)

type label struct{ key, value string }

// Labels is a pod's labels at eight bytes each. It implements labels.Labels.
type Labels []unique.Handle[label]

// NewLabels holds labels in far less room than a map takes.
func NewLabels(from map[string]string) Labels {
	set := make(Labels, 0, len(from))
	for _, key := range slices.Sorted(maps.Keys(from)) {
		set = append(set, unique.Make(label{key, from[key]}))
	}
	return set
}

// Lookup gives the value of a key, and whether it is set.
func (s Labels) Lookup(key string) (string, bool) {
	for _, handle := range s {
		if l := handle.Value(); l.key == key {
			return l.value, true
		}
	}
	return "", false
}

// Has reports whether a key is set.
func (s Labels) Has(key string) bool {
	_, found := s.Lookup(key)
	return found
}

// Get gives the value of a key.
func (s Labels) Get(key string) string {
	value, _ := s.Lookup(key)
	return value
}

// Map gives a copy that may be modified.
func (s Labels) Map() map[string]string {
	all := make(map[string]string, len(s))
	for _, handle := range s {
		all[handle.Value().key] = handle.Value().value
	}
	return all
}

// includes takes the zero label for one that every pod has.
func (s Labels) includes(l label) bool {
	value, found := s.Lookup(l.key)
	return l == label{} || found && value == l.value
}
