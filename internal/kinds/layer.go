package kinds

import (
	"slices"
	"strings"
)

// A Layer is another place from which an operator takes scheduling fields, under or over a template's pod spec.
type Layer struct {
	// Path leads to a map that holds Fields as a pod spec does.
	Path   string  `yaml:"path"`
	Fields []Field `yaml:"fields"`
	// Shared is set if other templates use the place too. It is written only while in use, and then none above it is.
	Shared bool `yaml:"shared"`
	// ReadOnly gives the paths of fields that Berth lists and never writes.
	ReadOnly map[Field]string `yaml:"readOnly"`
	// Defaults are the operator's own values, which apply Unless a condition holds.
	Defaults map[string]any `yaml:"defaults"`
	Unless   Condition      `yaml:"unless"`
	// Msg explains an edit that the layer stands in the way of.
	Msg string `yaml:"msg"`
}

// A source is what one layer, or the template's own pod spec, holds of one field.
type source struct {
	value any
	// slot is nil if the source cannot be written.
	slot *Slot
	// exists is set if the map that would hold the field does.
	exists bool
	shared bool
	msg    string
}

// sources are those of one field, the weakest first.
type sources []source

func (t *Template) layered() bool { return len(t.spec.Under)+len(t.spec.Over) > 0 }

func (t *Template) sources(field Field) sources {
	o := t.object
	var all sources
	writable := func(holder Path, relative string, layer Layer) {
		slot, _ := o.SlotAt(t.Name, field, holder.Join(relative).String())
		all = append(all, source{slot.Get(o.Content), &slot, isMap(holder.Get(o.Content)), layer.Shared, layer.Msg})
	}
	add := func(layers []Layer) {
		for _, layer := range layers {
			if slices.Contains(layer.Fields, field) {
				writable(t.anchor.Join(layer.Path), field.inPodSpec(), layer)
			} else if value := t.fixedValue(layer, field); !blank(value) {
				all = append(all, source{value: value, msg: layer.Msg})
			}
		}
	}
	add(t.spec.Under)
	writable(t.Path, field.inPodSpec(), Layer{})
	add(t.spec.Over)
	return all
}

// fixedValue is what a layer gives a field that Berth cannot write there.
func (t *Template) fixedValue(layer Layer, field Field) any {
	if len(layer.Unless) > 0 && layer.Unless.holds(t.object.Content) {
		return nil
	}
	dotted, isRead := layer.ReadOnly[field]
	if !isRead {
		return t.filled(layer.Defaults[string(field)])
	}
	path := t.anchor.Join(dotted)
	last, _ := path[len(path)-1].(string)
	prefix, isPrefix := strings.CutSuffix(last, "*")
	if !isPrefix {
		return path.Get(t.object.Content)
	}
	settings, _ := path.parent().Get(t.object.Content).(map[string]any)
	found := map[string]any{}
	for key, value := range settings {
		if rest, ok := strings.CutPrefix(key, prefix); ok {
			found[rest] = value
		}
	}
	return found
}

// strongest is the index of the last source that passes, or -1.
func (all sources) strongest(passes func(source) bool) int {
	for i, s := range slices.Backward(all) {
		if passes(s) {
			return i
		}
	}
	return -1
}

// home is where a new value goes: the strongest place in use, else the weakest that exists, else the pod spec.
func (all sources) home() int {
	if i := all.strongest(func(s source) bool { return s.slot != nil && s.value != nil && (s.shared || !blank(s.value)) }); i >= 0 {
		return i
	}
	private := func(s source) bool { return s.slot != nil && !s.shared }
	if i := slices.IndexFunc(all, func(s source) bool { return private(s) && s.exists }); i >= 0 {
		return i
	}
	return slices.IndexFunc(all, private)
}

// target is where to write a value that must win over that of a source, or over none (-1). It is -1 if no place would.
func (all sources) target(winner int) int {
	if winner < 0 {
		return all.home()
	}
	last := all.sharedInUse()
	if last < 0 {
		last = len(all) - 1
	}
	for i := winner; i <= last; i++ {
		if s := all[i]; s.slot != nil && (!s.shared || s.value != nil) {
			return i
		}
	}
	return -1
}

func (all sources) sharedInUse() int {
	return all.strongest(func(s source) bool { return s.shared && s.value != nil })
}

// aboveShared finds a slot that is in use although a shared one below it is, which operators refuse.
func (all sources) aboveShared() *Slot {
	shared, top := all.sharedInUse(), all.strongest(func(s source) bool { return s.slot != nil && s.value != nil })
	if shared < 0 || top == shared {
		return nil
	}
	return all[top].slot
}
