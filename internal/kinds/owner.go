package kinds

import (
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// An Owner is a controller of pods, in the namespace of those pods.
type Owner struct{ Group, Kind, Name string }

// An ownedKind is the kind through which a workload owns its pods. Each such object is named after
// the workload, then a dash, then the pods' hash label or so many digits.
type ownedKind struct {
	Group        string `yaml:"group"`
	Kind         string `yaml:"kind"`
	SuffixDigits int    `yaml:"suffixDigits"`
}

// A revisionKind is the kind in which a controller keeps each version of its template.
type revisionKind struct {
	Group string `yaml:"group"`
	Kind  string `yaml:"kind"`
	Name  string `yaml:"name"`
	Path  string `yaml:"path"`
}

// ownerRows are the built-in rows that have owns or revisions.
var ownerRows = sync.OnceValue(func() []builtInRow {
	rows, _ := builtInRows() // Load reports a catalogue that does not parse
	return slices.Clone(slices.DeleteFunc(rows, func(row builtInRow) bool { return row.Owns == nil && row.Revisions == nil }))
})

func (o Owner) row() *builtInRow {
	rows := ownerRows()
	for i := range rows {
		if rows[i].Group == o.Group && rows[i].Kind.Kind == o.Kind {
			return &rows[i]
		}
	}
	return &builtInRow{}
}

func cutSuffix(name string) (stem, suffix string) {
	at := strings.LastIndexByte(name, '-')
	return name[:max(at, 0)], name[at+1:]
}

// Parent finds the workload that made this owner of a pod, as a Deployment makes a ReplicaSet.
func (o Owner) Parent(podLabels labels.Labels) (Owner, bool) {
	stem, suffix := cutSuffix(o.Name)
	rows := ownerRows()
	for i := range rows {
		if row := &rows[i]; stem != "" && row.Owns != nil && row.Owns.Group == o.Group && row.Owns.Kind == o.Kind && row.isSuffix(suffix, podLabels) {
			return Owner{row.Group, row.Kind.Kind, stem}, true
		}
	}
	return Owner{}, false
}

func (r *builtInRow) isSuffix(suffix string, podLabels labels.Labels) bool {
	if r.Owns.SuffixDigits == 0 {
		return suffix == podLabels.Get(r.HashLabel)
	}
	return len(suffix) == r.Owns.SuffixDigits && strings.Trim(suffix, "0123456789") == ""
}

// CreatesPodsThrough recognises the workload itself, and the objects that it names after itself.
func (o Owner) CreatesPodsThrough(kind, name string) bool {
	if kind == o.Kind {
		return name == o.Name
	}
	stem, _ := cutSuffix(name)
	owns := o.row().Owns
	return owns != nil && owns.Kind == kind && stem == o.Name
}

// A StoredRevision says where a controller keeps one version of its template.
type StoredRevision struct {
	Kind schema.GroupVersionKind
	Name string
	// Path leads to the pod template.
	Path string
}

// RevisionOf locates the template of a pod that has this hash label and this direct owner.
func (o Owner) RevisionOf(hash string, podOwner Owner) (StoredRevision, bool) {
	kept := o.row().Revisions
	if kept == nil {
		return StoredRevision{}, false
	}
	return StoredRevision{
		Kind: schema.GroupVersionKind{Group: kept.Group, Version: "v1", Kind: kept.Kind},
		Name: strings.NewReplacer("{name}", o.Name, "{hash}", hash, "{owner}", podOwner.Name).Replace(kept.Name),
		Path: kept.Path,
	}, true
}
