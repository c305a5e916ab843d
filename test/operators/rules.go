package operators

import (
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/kinds"
	"berth/internal/patch"
)

// Sections are those that the stand-ins cover.
var Sections = []string{"tolerations", "node_selector", "node_affinity", "pod_affinity", "pod_anti_affinity", "topology_spread", "pod_settings"}

var catalogue = must(kinds.Load())

// Plain is a workload of one ordinary pod template: Berth's rows and edits there are the measure for those of an operator's kind.
func Plain(pod corev1.PodSpec) *kinds.Object {
	spec := must(runtime.DefaultUnstructuredConverter.ToUnstructured(&pod))
	spec["containers"] = []any{fields{"image": "app"}}
	return catalogue.Inspect(schema.GroupVersionKind{Group: "example.com", Kind: "Plain"}, fields{"spec": fields{"template": fields{"spec": spec}}})
}

// Inspect reads an object as Berth does.
func (o Operator) Inspect(object Object) *kinds.Object {
	return catalogue.Inspect(o.GroupVersionKind(), object.Content).WithParent(object.Parent)
}

// Rules words the rows of each section, in no order and without what means nothing.
func Rules(tables patch.Tables) []string {
	var rules []string
	for _, section := range Sections {
		for _, row := range tables[section] {
			rules = append(rules, section+" "+string(must(json.Marshal(withoutIDs(row)))))
		}
	}
	slices.Sort(rules)
	return rules
}

func withoutIDs(row patch.Row) patch.Row {
	rest := patch.Row{}
	for key, value := range row {
		if list, isList := value.([]any); key != "id" && (!isList || len(list) > 0) {
			rest[key] = value
		}
	}
	return rest
}

// Listed gives the rows of one template.
func Listed(object *kinds.Object, template string) patch.Tables {
	tables := patch.Tables{}
	for _, section := range patch.SectionsOf(object) {
		tables[section.Name] = must(section.List(object, template))
	}
	return tables
}

// RulesOf words the rules of a pod.
func RulesOf(pod corev1.PodSpec) []string { return Rules(Listed(Plain(pod), "")) }
