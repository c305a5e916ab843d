package export

import (
	"encoding/json"
	"fmt"
	"regexp"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"
)

const componentHead = `# List this folder under "components", or copy the patches into your own kustomization.
# Where the manifests in Git name no namespace, delete it here too.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
`

type entry struct {
	Patch  string  `json:"patch"`
	Target *target `json:"target,omitempty"`
}

// A target's fields are regular expressions.
type target struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// component writes the patches as a Kustomize component.
func component(patches []Patch) (string, error) {
	var entries []entry
	for _, p := range patches {
		e, err := entryFor(p)
		if err != nil {
			return "", fmt.Errorf("export the patch of %s: %w", p.Name, err)
		}
		entries = append(entries, e)
	}
	text, err := yaml.Marshal(map[string]any{"patches": entries})
	return heading(patches[0]) + componentHead + string(text), err
}

// entryFor gives a merge patch no target: Kustomize then fails if nothing matches, where a target would be skipped in silence.
func entryFor(p Patch) (entry, error) {
	if p.Type == "json" {
		text, err := yaml.Marshal(json.RawMessage(p.Body))
		return entry{Patch: string(text), Target: &target{
			Group: regexp.QuoteMeta(p.Kind.Group), Kind: p.Kind.Kind, Namespace: p.Namespace, Name: regexp.QuoteMeta(p.Name),
		}}, err
	}
	var document unstructured.Unstructured
	if err := utiljson.Unmarshal(p.Body, &document.Object); err != nil {
		return entry{}, err
	}
	if p.BuiltIn {
		replaceSpread(document.Object)
	}
	document.SetGroupVersionKind(p.Kind)
	document.SetNamespace(p.Namespace)
	document.SetName(p.Name)
	text, err := yaml.Marshal(document.Object)
	return entry{Patch: string(text)}, err
}

// replaceSpread marks the one scheduling list that Kustomize would merge, so that removed rows do go.
func replaceSpread(fields map[string]any) {
	for key, value := range fields {
		if rows, isList := value.([]any); isList && key == "topologySpreadConstraints" {
			fields[key] = append([]any{map[string]any{"$patch": "replace"}}, rows...)
		} else if below, isMap := value.(map[string]any); isMap {
			replaceSpread(below)
		}
	}
}
