package kinds

import (
	"maps"
	"slices"
)

// A Field is the name of a scheduling field, wherever a kind keeps it.
type Field string

// The fields of a pod template.
const (
	Tolerations       Field = "tolerations"
	NodeSelector      Field = "nodeSelector"
	NodeAffinity      Field = "nodeAffinity"
	PodAffinity       Field = "podAffinity"
	PodAntiAffinity   Field = "podAntiAffinity"
	TopologySpread    Field = "topologySpreadConstraints"
	PriorityClassName Field = "priorityClassName"
	Priority          Field = "priority"
	SchedulerName     Field = "schedulerName"
	RuntimeClassName  Field = "runtimeClassName"
	NodeName          Field = "nodeName"
)

// The fields of a Node.
const (
	Taints Field = "taints"
	Labels Field = "labels"
)

// The fields of a Karmada propagation policy.
const (
	ClusterTolerations Field = "clusterTolerations"
	ClusterAffinity    Field = "clusterAffinity"
	ClusterAffinities  Field = "clusterAffinities"
	ReplicaScheduling  Field = "replicaScheduling"
)

var podFields = []Field{
	Tolerations, NodeSelector, NodeAffinity, PodAffinity, PodAntiAffinity, TopologySpread,
	PriorityClassName, Priority, SchedulerName, RuntimeClassName, NodeName,
}

// inPodSpec is where a core pod spec keeps the field.
func (f Field) inPodSpec() string {
	if f == NodeAffinity || f == PodAffinity || f == PodAntiAffinity {
		return "affinity." + string(f)
	}
	return string(f)
}

// A Slot is the place of one scheduling field in one object. Berth writes to slots and nowhere else.
type Slot struct {
	// Template is empty for a field of the object as a whole.
	Template string
	Field    Field
	Path     Path
	// floor is how many steps of Path stay when the field is removed.
	floor int
}

// Set stores a value, making the maps above it as needed. A nil value removes the field,
// and with it the maps that this leaves empty.
func (s Slot) Set(content map[string]any, value any) {
	parent, _ := s.Path[:s.floor].Get(content).(map[string]any)
	setBelow(parent, s.Path[s.floor:], value)
}

func setBelow(parent map[string]any, path Path, value any) {
	key, _ := path[0].(string)
	if len(path) > 1 {
		child, exists := parent[key].(map[string]any)
		if value == nil && path.Get(parent) == nil {
			return
		}
		if !exists {
			child = map[string]any{}
		}
		setBelow(child, path[1:], value)
		if value = child; len(child) == 0 {
			value = nil
		}
	}
	if value == nil {
		delete(parent, key)
	} else {
		parent[key] = value
	}
}

// Slot finds a field of a template, or with an empty template, of the object.
func (o *Object) Slot(template string, field Field) (Slot, bool) {
	for _, slot := range o.Slots {
		if slot.Field == field && slot.Template == template {
			return slot, true
		}
	}
	return Slot{}, false
}

func (o *Object) findSlots() []Slot {
	slots := make([]Slot, 0, len(o.Templates)*len(podFields)+4)
	for _, template := range o.Templates {
		for _, field := range podFields {
			if slices.Contains(template.spec.Omit, field) {
				continue
			}
			relative, moved := template.spec.Fields[field]
			if !moved {
				relative = field.inPodSpec()
			}
			path := template.Path.Join(relative)
			slots = append(slots, Slot{template.Name, field, path, sharedSteps(template.Path, path)})
		}
	}
	for _, field := range slices.Sorted(maps.Keys(o.Kind.Fields)) {
		slot := Slot{Field: field, Path: ParsePath(o.Kind.Fields[field])}
		if _, isMap := slot.Path[:1].Get(o.Content).(map[string]any); isMap && len(slot.Path) > 1 {
			slot.floor = 1 // a patch of "spec: null", replayed later, would take more than this field
		}
		slots = append(slots, slot)
	}
	return append(slots, o.rolloutSlots()...)
}

func sharedSteps(a, b Path) int {
	shared := 0
	for shared < min(len(a), len(b)-1) && a[shared] == b[shared] {
		shared++
	}
	return shared
}
