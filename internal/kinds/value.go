package kinds

import (
	"reflect"
	"slices"

	"berth/internal/i18n"
)

// Value is what a template's pods get for a field, from wherever the kind takes it. With an empty template, it is
// a field of the object. It shares its parts with the object.
func (o *Object) Value(template string, field Field) any {
	slot, exists := o.Slot(template, field)
	switch t := o.Template(template); {
	case !exists:
		return nil
	case t != nil && t.layered():
		return t.stack(field).value()
	case t != nil && t.inherits():
		return ParsePath(field.inPodSpec()).Get(t.parentPodSpec())
	}
	return slot.Get(o.Content)
}

// A request is what one template's pods should have for a layered field when an edit is over.
type request struct {
	template string
	field    Field
	was      any
	wanted   any
	// edited is false for a template that only shares a layer with the edited one.
	edited bool
}

// Set makes a value what Value gives, as far as the kind allows: Unmet says afterwards where it does not.
func (o *Object) Set(template string, field Field, value any) {
	t := o.Template(template)
	if t == nil || !t.layered() {
		slot, _ := o.Slot(template, field)
		slot.Set(o.Content, value)
		return
	}
	if !o.wasSet(field) {
		if o.asked == nil {
			o.asked = map[Field][]request{}
		}
		for _, other := range o.Templates {
			was := o.Value(other.Name, field)
			o.asked[field] = append(o.asked[field], request{template: other.Name, field: field, was: was, wanted: was})
		}
	}
	r := &o.asked[field][o.positions[template]]
	r.wanted, r.edited = value, true
	t.stack(field).set(value)
}

func (o *Object) wasSet(field Field) bool { return o.asked[field] != nil }

// Shared is what a template's field holds in a place that other templates use too, or nil.
func (o *Object) Shared(template string, field Field) any {
	if t := o.Template(template); t != nil && t.layered() {
		if all := t.sources(field); all.sharedInUse() >= 0 {
			return all[all.sharedInUse()].value
		}
	}
	return nil
}

// Unmet says why the pods would get something else than Set was given, or is zero. Unless it is fatal,
// the operator only lays the rules over a default of its own.
func (o *Object) Unmet() (why i18n.Text, fatal bool) {
	var requests []request
	for _, field := range podFields {
		requests = append(requests, o.asked[field]...)
	}
	for _, r := range requests {
		got := o.Value(r.template, r.field)
		if sameRules(got, r.wanted) {
			continue
		}
		s := o.Template(r.template).stack(r.field)
		blamed := s.strongest(func(source source) bool { return r.edited && source.slot == nil })
		if blamed < 0 {
			blamed = s.strongest(func(source source) bool { return source.shared })
		}
		if blamed < 0 {
			return i18n.T("the operator would merge %s into other rules than these", string(r.field)), true
		}
		why = i18n.FromData(s.sources[blamed].msg)
		if s.merge != ByTopologyKey || sameRules(got, r.was) {
			return why, true
		}
	}
	return why, false
}

// Hidden finds a place whose rules the pods got before, and which still holds them behind a stronger one. It is nil if
// there is none. Putting an earlier value back into a slot can do that; for Set, Unmet tells.
func (o *Object) Hidden(before *Object) Path {
	for _, t := range o.Templates {
		if !t.layered() {
			continue
		}
		for _, field := range podFields {
			if slices.Contains(t.spec.Omit, field) || o.wasSet(field) {
				continue
			}
			if slot := t.stack(field).hidden(before.Template(t.Name).stack(field)); slot != nil {
				return slot.Path
			}
		}
	}
	return nil
}

// sameRules is equality, but for the order of a list.
func sameRules(a, b any) bool {
	sorted := func(value any) any {
		rows, isList := value.([]any)
		if !isList || len(rows) == 0 {
			return orNil(value)
		}
		identities := make([]string, len(rows))
		for i, row := range rows {
			identities[i] = identity(row)
		}
		slices.Sort(identities)
		return identities
	}
	return reflect.DeepEqual(sorted(a), sorted(b))
}

// Note is what to know about any edit of a template, or zero.
func (o *Object) Note(template string) i18n.Text {
	if t := o.Template(template); t != nil && t.spec.Note != "" {
		return i18n.FromData(t.spec.Note)
	}
	return i18n.Text{}
}
