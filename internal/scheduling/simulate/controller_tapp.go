package simulate

import (
	"berth/internal/kinds"
)

// tapp runs numbered instances, each on a template of its choice.
type tapp struct{ deployment }

func (tapp) Interchangeable() bool { return false }

func (tapp) configure(w *Workload, object *kinds.Object, template *kinds.Template) {
	w.usesTemplate = func(pod string) bool { return object.InstanceTemplate(ordinalOf(pod)) == template.Name }
}
