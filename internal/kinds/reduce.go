package kinds

// OmittedAnnotation numbers what a snapshot has left out of a pod template. So two templates of a workload
// that differ only in that still differ.
const OmittedAnnotation = "scheduling.berth/omitted"

// Reduced is a copy of the object's content with only what placement needs.
func (o *Object) Reduced() map[string]any {
	kept, _ := o.reduce()
	return kept
}

// ReducedAndNumbered is Reduced with OmittedAnnotation on each pod template that has lost something. number is given what that is.
func (o *Object) ReducedAndNumbered(number func(omitted any) string) map[string]any {
	kept, omitted := o.reduce()
	for _, t := range o.Templates {
		if o.Kind.Class != Workload || t.spec.Flat || len(t.Path) < 2 {
			continue // it has no metadata of its own
		}
		// These are the parts by which revisions are compared.
		spec, annotations := t.Path.Get(omitted), t.Path.parent().Join("metadata.annotations").Get(omitted)
		if template := asMap(t.Path.parent().Get(kept)); template != nil && (spec != nil || annotations != nil) {
			setBelow(template, Path{"metadata", "annotations", OmittedAnnotation}, number([]any{spec, annotations}))
		}
	}
	return kept
}

func (o *Object) reduce() (kept map[string]any, omitted any) {
	reduced, omitted := o.Allowlist().split(o.Content)
	// Whether these maps are empty decides what another object inherits from this one.
	for _, t := range o.Templates {
		for end := len(t.Path); t.spec.Flat && end > len(t.anchor); end-- {
			if emptied := asMap(t.Path[:end].Get(reduced)); emptied != nil && len(emptied) == 0 && !blank(t.Path[:end].Get(o.Content)) {
				emptied[OmittedAnnotation] = true
			}
		}
	}
	return asMap(reduced), omitted
}
