package kinds

import (
	"cmp"
	"strconv"
)

// instancesByTemplate counts the pods of a TApp that are meant to run, by the template they use.
// It walks the exceptions rather than the ids, because nothing bounds spec.replicas.
func (o *Object) instancesByTemplate() map[string]int {
	replicas, ok := intAt(o.Content, "spec.replicas")
	if !ok {
		replicas = 1
	}
	fallback := o.defaultInstanceTemplate()
	chosen, _ := lookup(o.Content, "spec.templates").(map[string]any)
	statuses, _ := lookup(o.Content, "spec.statuses").(map[string]any)
	exists := func(id string) bool {
		number, err := strconv.Atoi(id)
		return err == nil && number >= 0 && number < replicas && strconv.Itoa(number) == id
	}
	counts := map[string]int{fallback: replicas}
	for id := range chosen {
		if exists(id) {
			counts[fallback]--
			counts[o.InstanceTemplate(id)]++
		}
	}
	for id, status := range statuses {
		if exists(id) && status == "Killed" {
			counts[o.InstanceTemplate(id)]--
		}
	}
	return counts
}

func (o *Object) defaultInstanceTemplate() string {
	return cmp.Or(stringAt(o.Content, "spec.defaultTemplateName"), DefaultTemplate)
}

// unavailableKey names the budget that covers a template. A TApp paces one template by maxUnavailable,
// and all the others by forceUpdate.maxUnavailable.
func (t *Template) unavailableKey() string {
	o := t.object
	if o.Kind.Pods == Instances && t.Name != cmp.Or(stringAt(o.Content, "spec.updateStrategy.template"), o.defaultInstanceTemplate()) {
		return ForceMaxUnavailable
	}
	return MaxUnavailable
}

// InstanceTemplate names the template that one of a TApp's numbered pods uses.
func (o *Object) InstanceTemplate(id string) string {
	name, _ := Path{"spec", "templates", id}.Get(o.Content).(string)
	return cmp.Or(name, o.defaultInstanceTemplate())
}
