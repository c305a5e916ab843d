package check

import (
	"bytes"
	"cmp"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/duke-git/lancet/v2/slice"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"berth/internal/async"
	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/manifest"
	"berth/internal/patch"
	"berth/internal/problem"
	"berth/internal/scheduling/state"
	"berth/internal/source"
)

// maxWorkloads is as many as the largest cluster that Berth is measured on has.
const maxWorkloads = 10_000

// An entry is an object of the manifests that bears on placement.
type entry struct {
	*manifest.Object
	ref state.Ref
	// content is set for a workload, and supporting for an object of a collection, such as a quota.
	content    map[string]any
	supporting metav1.Object
	collection source.Collection
	// unknownField leads to a field that its kind does not have.
	unknownField kinds.Path
	err          error
}

// An input is the manifests, checked as far as that takes no cluster.
type input struct {
	objects               int
	workloads, supporting []*entry
	// byNamespace has the supporting objects.
	byNamespace map[string][]*entry
	warnings    []problem.Warning
}

func read(catalogue *kinds.Catalogue, files []manifest.File, namespace string) (*input, error) {
	objects, err := manifest.Parse(files...)
	if err != nil {
		return nil, err
	}
	in, byRef := &input{objects: len(objects)}, map[state.Ref]*entry{}
	entries := async.Map(objects, runtime.GOMAXPROCS(0), func(object *manifest.Object) *entry { return readEntry(catalogue, object, namespace) })
	entries = slices.DeleteFunc(entries, func(e *entry) bool { return e == nil })
	for _, e := range entries {
		if e.err != nil {
			return nil, e.err
		}
		if earlier := byRef[e.ref]; earlier != nil && !bytes.Equal(earlier.JSON, e.JSON) {
			in.warn(problem.Warn(problem.DuplicateObject, "%s: %s %s is at %s too. The later one counts, as it does for kubectl.", e.At().String(), e.Kind, e.ref.Name, earlier.At().String()))
		}
		if byRef[e.ref] = e; e.unknownField != nil {
			in.warn(problem.Warn(problem.UnknownField, "%s: %s %s has the field %s, which Berth does not know. If that is a typo, the field does nothing.", e.At(e.unknownField...).String(), e.Kind, e.ref.Name, e.unknownField.String()))
		}
	}
	for _, e := range entries {
		if byRef[e.ref] == e && e.content != nil {
			in.workloads = append(in.workloads, e)
		} else if byRef[e.ref] == e {
			in.supporting = append(in.supporting, e)
		}
	}
	in.byNamespace = slice.GroupWith(in.supporting, func(e *entry) string { return e.ref.Namespace })
	if len(in.workloads) > maxWorkloads {
		return nil, problem.New(problem.TooLarge, "the manifests have %d workloads, and a check takes %d at most", len(in.workloads), maxWorkloads)
	}
	return in, nil
}

// namespaces lists those of the manifests, or with none the default one.
func (in *input) namespaces(fallback string) []string {
	all := slice.FilterMap(slices.Concat(in.workloads, in.supporting), func(_ int, e *entry) (string, bool) { return e.ref.Namespace, e.ref.Namespace != "" })
	if len(all) == 0 {
		return []string{fallback}
	}
	return slice.Unique(all)
}

// maxWarningsOfCode keeps a reply short where a whole chart has one fault.
const maxWarningsOfCode = 10

func (in *input) warn(warning problem.Warning) {
	if slice.CountBy(in.warnings, func(_ int, w problem.Warning) bool { return w.Code == warning.Code }) < maxWarningsOfCode {
		in.warnings = append(in.warnings, warning)
	}
}

// readEntry gives nil for an object that has no bearing on placement.
func readEntry(catalogue *kinds.Catalogue, object *manifest.Object, namespace string) *entry {
	object = asPodAutoscaler(object)
	e := &entry{Object: object, ref: state.Ref{Group: object.Group, Kind: object.Kind, Namespace: cmp.Or(object.Namespace, namespace), Name: object.Name}}
	kind, supports := source.Kinds[object.GroupKind().String()]
	switch row := catalogue.Find(object.GroupVersionKind); {
	case row != nil && (row.Class == kinds.Workload || row.Class == kinds.Pod):
		e.err = e.readWorkload(row)
	case supports && kind.Collection.Resource != "" && kind.Collection.Holds(e.ref.Namespace, e.Name):
		if kind.ClusterScoped {
			e.ref.Namespace = ""
		}
		if e.err = e.checkName(); e.err == nil {
			e.supporting, e.err = kind.Decode(object)
		}
		if e.collection = kind.Collection; e.err == nil {
			e.supporting.SetNamespace(e.ref.Namespace)
		}
	default:
		if e.err = refuseNearMiss(object); e.err == nil {
			return nil
		}
	}
	return e
}

// refuseNearMiss keeps a built-in workload of a mistyped or outdated kind from passing as one of no bearing.
func refuseNearMiss(object *manifest.Object) error {
	if !slices.Contains([]string{"", "apps", "batch", "extensions"}, object.Group) {
		return nil
	}
	apiVersions := map[string]string{"Deployment": "apps/v1", "StatefulSet": "apps/v1", "DaemonSet": "apps/v1", "ReplicaSet": "apps/v1", "CronJob": "batch/v1", "Job": "batch/v1"}
	meant := problem.Likely(object.Kind, maps.Keys(apiVersions))
	if meant == "" || object.Group == "" && meant == "Job" && object.Kind != meant {
		return nil
	}
	return object.Refuse(i18n.T("Kubernetes has no such kind in %s; it has %s in %s", object.GroupVersion().String(), meant, apiVersions[meant]), "kind")
}

func (e *entry) checkName() error {
	switch {
	case e.ref.Name == "":
		return e.Refuse(i18n.T("the object has no metadata.name"))
	case isPlaceholder(e.ref.Name + e.ref.Namespace):
		return e.Refuse(manifest.Unrendered(), "metadata")
	case len(validation.IsDNS1123Subdomain(e.ref.Name)) > 0:
		return e.Refuse(i18n.T("%.80q is not a valid name: use lower-case letters, digits, '-' or '.', with a letter or digit at each end", e.ref.Name), "metadata", "name")
	case e.ref.Namespace != "" && len(validation.IsDNS1123Label(e.ref.Namespace)) > 0:
		return e.Refuse(i18n.T("%q cannot be the name of a namespace", e.ref.Namespace), "metadata", "namespace")
	}
	return nil
}

func isPlaceholder(text string) bool {
	return strings.Contains(text, "{{") || strings.Contains(text, "${")
}

func (e *entry) readWorkload(kind *kinds.Kind) error {
	content := &unstructured.Unstructured{Object: e.Content()}
	if prefix := content.GetGenerateName(); e.ref.Name == "" && prefix != "" {
		e.ref.Name = prefix + "xxxxx"
	}
	if err := e.checkName(); err != nil {
		return err
	}
	content.SetName(e.ref.Name)
	content.SetNamespace(e.ref.Namespace)
	e.content = content.Object
	object := kind.Inspect(e.content)
	// A quoted placeholder is valid YAML. In a command or a variable it may be meant.
	if bytes.Contains(e.JSON, []byte("{{")) {
		if path := findPlaceholder(object.Reduced(), kinds.Path{}); path != nil {
			return e.Refuse(manifest.Unrendered(), path...)
		}
	}
	if blank := source.WorkloadTypes[e.GroupKind().String()]; blank != nil {
		var err error
		if e.unknownField, err = e.DecodeStrictly(blank()); err != nil {
			return err
		}
	}
	return e.checkTemplates(object)
}

func (e *entry) checkTemplates(object *kinds.Object) error {
	if object.Kind.BuiltIn && len(object.Templates) == 0 {
		return e.Refuse(i18n.T("it has no pod template, as a patch has none; give Berth the rendered manifest"))
	}
	for _, template := range object.Templates {
		if pod, err := template.Pod(); err != nil {
			return e.Refuse(problem.From(err).Msg, template.Path...)
		} else if object.Kind.BuiltIn && len(pod.Spec.Containers) == 0 {
			return e.Refuse(i18n.T("it has no containers, as a patch has none; give Berth the rendered manifest"), template.Path...)
		}
	}
	if path, err := patch.Validate(object); err != nil {
		return e.Refuse(i18n.T("%s: %s", path.String(), problem.From(err).Msg), path...)
	}
	return nil
}

func findPlaceholder(value any, at kinds.Path) kinds.Path {
	switch value := value.(type) {
	case string:
		if strings.Contains(value, "{{") {
			return at
		}
	case []any:
		for i, element := range value {
			if found := findPlaceholder(element, append(slices.Clip(at), i)); found != nil {
				return found
			}
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if found := findPlaceholder(value[key], append(slices.Clip(at), key)); found != nil && key != "annotations" {
				return found
			}
		}
	}
	return nil
}
