package export

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"berth/internal/kinds"
	"berth/internal/patch"
	"berth/internal/problem"
)

const valuesUse = `# Pass this file last: helm upgrade RELEASE CHART -f YOUR_VALUES -f THIS_FILE. Or merge it into your own values.
# Helm ignores a key that the chart does not read, so check the result with helm template.
`

// inValues is where charts keep the fields, below the key.
var inValues = map[kinds.Field]string{
	kinds.Tolerations: "tolerations", kinds.NodeSelector: "nodeSelector", kinds.TopologySpread: "topologySpreadConstraints",
	kinds.NodeAffinity: "affinity.nodeAffinity", kinds.PodAffinity: "affinity.podAffinity", kinds.PodAntiAffinity: "affinity.podAntiAffinity",
}

// values are those of one pod template.
type values struct {
	template string
	key      []string
	// result is what the template comes to, and fields is that with what removes the rest.
	result, fields map[string]any
}

// takeValues refuses an edit whole if values cannot carry a part of it, since the rest alone is another edit.
func (p *Patch) takeValues(plan *patch.Plan, key []string) error {
	var lacking []string
	for _, change := range plan.Changes {
		if inValues[change.Field] == "" {
			lacking = append(lacking, string(change.Field))
		}
	}
	if len(lacking) > 0 {
		return problem.New(problem.Unsupported,
			"Helm values carry only tolerations, affinity, nodeSelector and topologySpreadConstraints, and this edit changes %s; export that in another format",
			strings.Join(slices.Compact(slices.Sorted(slices.Values(lacking))), ", "))
	}
	for _, template := range plan.Before.TemplateNames() {
		before, after := podFields(plan.Before, template), podFields(plan.After, template)
		if reflect.DeepEqual(before, after) {
			continue
		}
		v := values{template: template, result: after, fields: withRemovals(before, after)}
		closeAffinity(before, v.fields)
		for _, step := range key {
			v.key = append(v.key, strings.NewReplacer("{name}", p.Name, "{template}", template).Replace(step))
		}
		p.values = append(p.values, v)
		p.dropSelectorNulls(v)
	}
	return nil
}

func podFields(object *kinds.Object, template string) map[string]any {
	fields := map[string]any{}
	for field, place := range inValues {
		kinds.Slot{Path: kinds.ParsePath(place)}.Set(fields, object.Value(template, field))
	}
	return fields
}

var (
	affinityLists = []string{"requiredDuringSchedulingIgnoredDuringExecution", "preferredDuringSchedulingIgnoredDuringExecution"}
	affinityKeys  = map[string][]string{
		"affinity": {"nodeAffinity", "podAffinity", "podAntiAffinity"}, "nodeAffinity": affinityLists, "podAffinity": affinityLists, "podAntiAffinity": affinityLists,
	}
)

// closeAffinity gives a new map of the affinity a null for each key that it lacks. The release's values
// may have a null in its place, and the chart's defaults would come back with the map.
func closeAffinity(before, fields map[string]any) {
	for name, keys := range affinityKeys {
		is, isMap := fields[name].(map[string]any)
		was, _ := before[name].(map[string]any)
		if !isMap {
			continue
		}
		closeAffinity(was, is)
		for _, key := range keys {
			if was == nil && is[key] == nil {
				is[key] = nil
			}
		}
	}
}

// withRemovals is after, and what undoes the rest of before. Helm merges maps, where only null removes a key, and replaces lists.
func withRemovals(before, after map[string]any) map[string]any {
	fields := map[string]any{}
	for key := range before {
		fields[key] = nil
	}
	for key, value := range after {
		if is, isMap := value.(map[string]any); isMap {
			was, _ := before[key].(map[string]any)
			value = withRemovals(was, is)
		}
		fields[key] = value
	}
	return fields
}

// dropSelectorNulls leaves a removed node selector key out. Unless the chart's defaults have the key, Helm
// passes its null on, and the pods would ask for an empty label.
func (p *Patch) dropSelectorNulls(v values) {
	selector, _ := v.fields[inValues[kinds.NodeSelector]].(map[string]any)
	for _, label := range slices.Sorted(maps.Keys(selector)) {
		if selector[label] == nil {
			delete(selector, label)
			p.Warnings = append(p.Warnings, problem.Warn(problem.RemoveFromValues,
				"Helm merges node selectors, so delete the key %s from your own values. If the chart's defaults set it, set it to null there instead.", label))
		}
	}
}

// refuseClashes refuses all of a release if templates that come to different rules would share a key: one would get the other's.
func refuseClashes(release []*Patch) bool {
	type holder struct {
		name   string
		result map[string]any
	}
	holders := map[string]holder{}
	for _, p := range release {
		for _, v := range p.values {
			key, name := strings.Join(v.key, "\n"), p.String()
			if len(p.values) > 1 {
				name += " (" + v.template + ")"
			}
			if other, held := holders[key]; held && !reflect.DeepEqual(other.result, v.result) {
				refusal := problem.New(problem.Ambiguous,
					"%s and %s come to different rules, which one key cannot hold; export each with its own key, or put {name} or {template} in the key", other.name, name)
				for _, each := range release {
					each.Refusal = refusal
				}
				return true
			}
			holders[key] = holder{name, v.result}
		}
	}
	return false
}

func valuesFile(patches []*Patch) (string, error) {
	document := map[string]any{}
	for _, p := range patches {
		for _, v := range p.values {
			parent := document
			for _, step := range v.key {
				parent = branch(parent, step)
			}
			merge(parent, v.fields)
		}
	}
	text, err := yaml.Marshal(document)
	return heading(patches) + valuesUse + string(text), err
}

// merge joins the values of templates that come to the same rules, and may each remove others.
func merge(into, fields map[string]any) {
	for key, value := range fields {
		if child, isMap := value.(map[string]any); isMap {
			merge(branch(into, key), child)
		} else {
			into[key] = value
		}
	}
}
