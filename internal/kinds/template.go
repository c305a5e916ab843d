package kinds

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// DefaultTemplate is the name of a pod template that has no name of its own.
const DefaultTemplate = "default"

// A Template is one pod template of an object.
type Template struct {
	Name string
	// Path leads to the pod spec.
	Path   Path
	spec   *TemplateSpec
	object *Object
}

var byShape = &TemplateSpec{}

func (o *Object) findTemplates() []*Template {
	var found []*Template
	collect := func(spec *TemplateSpec) func(Path) {
		return func(path Path) {
			name := cmp.Or(spec.Name, nameOf(o.Content, path))
			found = append(found, &Template{Name: name, Path: path, spec: spec, object: o})
		}
	}
	for i := range o.Kind.Templates {
		spec := &o.Kind.Templates[i]
		expand(o.Content, nil, ParsePath(spec.Path), collect(spec))
	}
	if len(o.Kind.Templates) == 0 && len(o.Kind.Fields) == 0 {
		search(o.Content, nil, collect(byShape))
	}
	taken := map[string]bool{}
	for _, template := range found {
		if taken[template.Name] {
			template.Name = template.Path.String()
		}
		taken[template.Name] = true
	}
	return found
}

// expand visits each map that the pattern leads to.
func expand(node any, at, pattern Path, visit func(Path)) {
	switch {
	case len(pattern) == 0:
		if _, isMap := node.(map[string]any); isMap {
			visit(at)
		}
	case pattern[0] == "*":
		eachChild(node, func(step, child any) { expand(child, at.child(step), pattern[1:], visit) })
	default:
		expand(pattern[:1].Get(node), at.child(pattern[0]), pattern[1:], visit)
	}
}

// search visits each map that has the shape of a pod spec.
func search(node any, at Path, visit func(Path)) {
	if _, isPodSpec := lookup(node, "containers").([]any); isPodSpec && len(at) > 0 {
		visit(at)
		return
	}
	eachChild(node, func(step, child any) {
		if len(at) > 0 || (step != "status" && step != "metadata") {
			search(child, at.child(step), visit)
		}
	})
}

func eachChild(node any, visit func(step, child any)) {
	switch node := node.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(node)) {
			visit(key, node[key])
		}
	case []any:
		for i, child := range node {
			visit(i, child)
		}
	}
}

var wrapperKeys = []any{"spec", "template", "podTemplate", "podSpec", "jobTemplate"}

// nameOf names a template after the nearest step of its path that tells it from others.
func nameOf(content map[string]any, path Path) string {
	for i, step := range slices.Backward(path) {
		if index, inList := step.(int); inList {
			element := path[:i+1].Get(content)
			return cmp.Or(stringAt(element, "name"), stringAt(element, "groupName"), fmt.Sprintf("%v-%d", path[i-1], index))
		}
		if !slices.Contains(wrapperKeys, step) {
			return fmt.Sprint(step)
		}
	}
	return DefaultTemplate
}

// Replicas is how many pods of this template are wanted.
func (t *Template) Replicas() int {
	o := t.object
	if o.Kind.Pods == Instances {
		return o.instancesByTemplate()[t.Name]
	}
	if o.Kind.Replicas != "" {
		return o.Replicas()
	}
	// The nearest count above the pod spec is its own.
	for end := len(t.Path); end > 0; end-- {
		if replicas, ok := intAt(t.Path[:end].Get(o.Content), "replicas"); ok {
			return replicas
		}
	}
	return 1
}

// Replicas is how many pods the object wants over all its templates.
func (o *Object) Replicas() int {
	total := 0
	switch {
	case o.Kind.Pods == Instances:
		for _, count := range o.instancesByTemplate() {
			total += count
		}
	case o.Kind.Replicas != "" || len(o.Templates) == 0:
		replicas, ok := intAt(o.Content, cmp.Or(o.Kind.Replicas, "spec.replicas"))
		if total = replicas; !ok && o.Kind.Pods != PerNode {
			total = 1
		}
	default:
		for _, template := range o.Templates {
			total += template.Replicas()
		}
	}
	return max(total, 0)
}
