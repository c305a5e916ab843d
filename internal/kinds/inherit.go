package kinds

import "berth/internal/i18n"

// An Inheritance names the object of the same group and namespace whose pod template applies where this one has none.
type Inheritance struct {
	Kind string `yaml:"kind"`
	// Name is the path at which this object names the other.
	Name string `yaml:"name"`
	// Path is to the parent what the template's path is to this object.
	Path string `yaml:"path"`
}

// ParentName names the object that this one inherits from, or is empty.
func (o *Object) ParentName() string {
	if o.Kind.Inherits == nil {
		return ""
	}
	return stringAt(o.Content, o.Kind.Inherits.Name)
}

// WithParent gives the object its parent. An empty one does not exist; nil is not known.
func (o *Object) WithParent(parent map[string]any) *Object {
	if o.parent = parent; parent != nil {
		o.Slots = o.findSlots()
	}
	return o
}

func (o *Object) parentUnknown() bool { return o.parent == nil && o.ParentName() != "" }

func (t *Template) inParent(end int) any {
	return t.Path[len(t.anchor):end].Get(lookup(t.object.parent, t.object.Kind.Inherits.Path))
}

func (t *Template) parentPodSpec() any { return t.inParent(len(t.Path)) }

// inheritedPath is the longest start of the template's path for which the parent has, or may have, something of
// its own. A map there hides all of that. It is nil if there is none.
func (t *Template) inheritedPath() Path {
	if t.object.Kind.Inherits == nil {
		return nil
	}
	for end := len(t.Path); end > len(t.anchor); end-- {
		if t.object.parentUnknown() || !blank(t.inParent(end)) {
			return t.Path[:end]
		}
	}
	return nil
}

func (t *Template) inherits() bool {
	path := t.inheritedPath()
	return path != nil && !isMap(path.Get(t.object.Content))
}

func (o *Object) inherits() bool { return len(o.Templates) > 0 && o.Templates[0].inherits() }

func (o *Object) inheritanceLock() i18n.Text {
	if !o.inherits() {
		return i18n.Text{}
	}
	return i18n.T("This %s takes its template from %s %s, and one of its own would replace all of that. Edit that instead, or copy the template to %s first.",
		o.Kind.Kind, o.Kind.Inherits.Kind, o.ParentName(), o.Templates[0].inheritedPath().String())
}

func (o *Object) doubtOfInheritance() i18n.Text {
	if !o.parentUnknown() || !o.inherits() {
		return i18n.Text{}
	}
	return i18n.T("this %s takes its pod template from %s %s, which you may not read", o.Kind.Kind, o.Kind.Inherits.Kind, o.ParentName())
}
