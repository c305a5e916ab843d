package export

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"berth/internal/kinds"
)

// A component runs before the namePrefix, nameSuffix and namespace of the kustomization that lists it,
// and a transformer after them. Only then does an object have the name that Berth knows.
const (
	componentUse = `# List this folder under "components". If that kustomization has a namePrefix or a nameSuffix, or moves
# objects from another namespace, list transformers.yaml of this folder under "transformers" instead.
`
	transformersUse = `# List this file under "transformers" in the kustomization that is deployed.
`
	markerNote = `# An object has another kind while it is patched. That leaves its other lists alone, and lets the
# replacements fail the build unless exactly one object matched.
`
)

var kindPath, namePath = kinds.ParsePath("kind"), kinds.ParsePath("metadata.name")

// A selector picks objects. In a patch's target its fields are regular expressions.
type selector struct {
	Group     string `json:"group,omitempty"`
	Version   string `json:"version"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

func component(patches []*Patch) (string, error) {
	entries, replacements, err := kustomization(patches)
	if err != nil {
		return "", err
	}
	text, err := yaml.Marshal(map[string]any{
		"apiVersion": "kustomize.config.k8s.io/v1alpha1", "kind": "Component", "patches": entries, "replacements": replacements,
	})
	return heading(patches) + componentUse + markerNote + string(text), err
}

func transformerConfigs(patches []*Patch) (string, error) {
	entries, replacements, err := kustomization(patches)
	if err != nil {
		return "", err
	}
	id := sha256.Sum256(fmt.Append(nil, entries))
	configs := append(slices.Clip(entries), map[string]any{"replacements": replacements})
	documents := make([]string, len(configs))
	for i, config := range configs {
		config["apiVersion"], config["kind"] = "builtin", "PatchTransformer"
		if i == len(entries) {
			config["kind"] = "ReplacementTransformer"
		}
		// One kustomization may list the files of several exports, and no two transformers may share a name.
		config["metadata"] = map[string]any{"name": fmt.Sprintf("berth-%.4x-%d", id, i)}
		text, err := yaml.Marshal(config)
		if err != nil {
			return "", err
		}
		documents[i] = string(text)
	}
	return heading(patches) + transformersUse + markerNote + strings.Join(documents, "---\n"), nil
}

// kustomization gives the patches, and the replacements that check them.
//
// A patch whose target matches nothing is skipped in silence, and a patch with no target cannot match a manifest that may
// or may not name its namespace. So the target gets another kind for a while, and a replacement, whose source must be
// exactly one object, then looks for that kind among those that objects have had. Nor does Kustomize know that kind's
// schema, by which any merge patch would join the items of every list that share a key, such as two variables of one name.
func kustomization(patches []*Patch) (entries []map[string]any, replacements []any, err error) {
	add := func(target selector, body any) {
		text, failure := yaml.Marshal(body)
		err = cmp.Or(err, failure)
		target.Group, target.Name = regexp.QuoteMeta(target.Group), regexp.QuoteMeta(target.Name)
		entries = append(entries, map[string]any{"target": target, "patch": string(text)})
	}
	namespaces := namespacePatterns(patches)
	for _, p := range patches {
		object := selector{Group: p.Kind.Group, Version: p.Kind.Version, Kind: p.Kind.Kind, Namespace: namespaces[p.Object], Name: p.Name}
		marked := object
		marked.Namespace, marked.Kind = "", strings.TrimSuffix("Berth-"+p.Kind.Kind+"-"+p.Namespace, "-")

		var mark operations
		mark.test(namePath, p.Name) // a target also matches the name that an object had in its base
		mark.add(kindPath, marked.Kind)
		add(object, mark)
		if len(p.overlay.parents) > 0 {
			parents := unstructured.Unstructured{Object: runtime.DeepCopyJSON(p.overlay.parents)}
			parents.SetGroupVersionKind(p.Kind.GroupVersion().WithKind(marked.Kind))
			parents.SetName(marked.Name)
			add(marked, parents.Object)
		}
		ops := slices.Clip(p.overlay.ops)
		ops.add(kindPath, p.Kind.Kind)
		add(marked, ops)
		replacements = append(replacements, map[string]any{"source": marked, "targets": []any{map[string]any{"select": marked}}})
	}
	return entries, replacements, err
}

// namespacePatterns lets each target match a manifest with no namespace, which Kustomize takes to be in default,
// unless the file patches that name in several namespaces.
func namespacePatterns(patches []*Patch) map[Object]string {
	anywhere := func(object Object) Object {
		object.Namespace = ""
		return object
	}
	count, patterns := map[Object]int{}, map[Object]string{}
	for _, p := range patches {
		count[anywhere(p.Object)]++
	}
	for _, p := range patches {
		if patterns[p.Object] = p.Namespace; count[anywhere(p.Object)] == 1 && p.Namespace != "" && p.Namespace != metav1.NamespaceDefault {
			patterns[p.Object] += "|" + metav1.NamespaceDefault
		}
	}
	return patterns
}
