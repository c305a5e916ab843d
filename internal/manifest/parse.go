package manifest

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	yamlv3 "go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"berth/internal/async"
	"berth/internal/i18n"
	"berth/internal/problem"
)

// Parse gives the objects of files in order, with the items of a list in its place. It refuses files that hold none.
func Parse(files ...File) ([]*Object, error) {
	var documents []*document
	for _, file := range files {
		documents = append(documents, documentsOf(file)...)
	}
	objects, err := parseEach(documents, (*document).objects)
	switch {
	case err != nil || len(objects) > 0:
		return objects, err
	case len(files) == 1:
		return nil, problem.New(problem.BadRequest, "%s holds no Kubernetes object", files[0].Name)
	}
	return nil, problem.New(problem.BadRequest, "the input holds no Kubernetes object")
}

func parseEach(documents []*document, parse func(*document) ([]*Object, error)) ([]*Object, error) {
	objects, errs := make([][]*Object, len(documents)), make([]error, len(documents))
	async.Compute(documents, func(i int, d *document) { objects[i], errs[i] = parse(d) })
	return slices.Concat(objects...), cmp.Or(errs...)
}

func (d *document) objects() ([]*Object, error) {
	if list, items := d.items(); items != nil {
		var h header
		if data, err := list.toJSON(); err == nil && json.Unmarshal(data, &h) == nil && h.isList() {
			// After a failure the list is read whole: an item may use another's anchor.
			if objects, err := parseEach(items, func(item *document) ([]*Object, error) { return item.read(h.ofItems()) }); err == nil {
				return objects, nil
			}
		}
	}
	return d.read(header{})
}

func (d *document) read(implied header) ([]*Object, error) {
	data, err := d.toJSON()
	if err != nil {
		return nil, err
	}
	objects, err := d.readValue(data, implied, nil)
	if err != nil {
		return nil, cmp.Or(d.unrendered(), err)
	}
	return objects, nil
}

var yamlFault = regexp.MustCompile(`(?s)^(?:yaml: )?(?:unmarshal errors:\s+)?(?:line (\d+): )?([^\n]*)`)

func (d *document) toJSON() ([]byte, error) {
	text := []byte(d.text)
	if d.isJSON {
		return text, nil
	}
	data, err := yaml.YAMLToJSONStrict(text)
	if err == nil {
		return data, nil
	}
	// The strict reader also refuses a key that overrides one merged in with <<, which is valid.
	if yamlv3.Unmarshal(text, new(any)) == nil {
		if data, err = yaml.YAMLToJSON(text); err == nil {
			return data, nil
		}
	}
	fault := yamlFault.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(fault[1])
	return nil, cmp.Or(d.unrendered(), d.at(d.line+max(line, 1)-1).Refuse(i18n.T("this is not valid YAML: %s", fault[2])))
}

// action is where a Go or Jinja template begins outside quotes and comments.
var action = regexp.MustCompile(`(?m)^[^#'"\n]*?(\{\{|\{%)`)

// unrendered is asked only of a document that has failed, since a valid one may hold a template in a string.
func (d *document) unrendered() error {
	at := action.FindStringIndex(d.text)
	if at == nil {
		return nil
	}
	return d.at(d.line + strings.Count(d.text[:at[1]], "\n")).Refuse(Unrendered())
}

// Unrendered says what to do about a template's placeholder.
func Unrendered() i18n.Text {
	return i18n.T("this is a template that has not been rendered; give Berth the output of helm template, kustomize build or the like")
}

// A header is what all objects and lists have.
type header struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		Name      string `json:"name"`
		Namespace string `json:"namespace"`
	} `json:"metadata"`
	Items jsontext.Value `json:"items"`
}

func (h *header) isList() bool { return strings.HasSuffix(h.Kind, "List") && h.Metadata.Name == "" }

// ofItems is what a typed list, such as a PodList, implies.
func (h *header) ofItems() header {
	return header{APIVersion: h.APIVersion, Kind: strings.TrimSuffix(h.Kind, "List")}
}

// kindName keeps a mistyped kind from passing for one that has no bearing on placement.
var kindName = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*$`)

func (d *document) readValue(data jsontext.Value, implied header, path []any) ([]*Object, error) {
	refuse := func(msg i18n.Text, below ...any) ([]*Object, error) {
		return nil, d.at(d.lineOf(slices.Concat(path, below))).Refuse(msg)
	}
	switch kind := data.Kind(); {
	case kind == 'n':
		return nil, nil
	case kind == '[' && path == nil:
		return d.readItems(data, implied, []any{})
	case kind != '{':
		return refuse(i18n.T("this is not a Kubernetes object; it should have apiVersion, kind and metadata"))
	}
	var h header
	if err := json.Unmarshal(data, &h); err != nil {
		msg, below := explain(data, err)
		return refuse(msg, below...)
	}
	h.APIVersion, h.Kind = cmp.Or(h.APIVersion, implied.APIVersion), cmp.Or(h.Kind, implied.Kind)
	version, err := schema.ParseGroupVersion(h.APIVersion)
	switch {
	case string(data) == "{}":
		return nil, nil
	case h.APIVersion == "" || h.Kind == "":
		return refuse(i18n.T("the object lacks its apiVersion or its kind"))
	case err != nil:
		return refuse(i18n.T("%q is no apiVersion; write it as Kubernetes does, such as v1 or apps/v1", h.APIVersion), "apiVersion")
	case !kindName.MatchString(h.Kind):
		return refuse(i18n.T("%q is no kind; write it as Kubernetes does, such as Node or StatefulSet", h.Kind), "kind")
	case h.isList():
		return d.readItems(h.Items, h.ofItems(), append(slices.Clip(path), "items"))
	case h.Items != nil && h.Metadata.Name == "":
		return refuse(i18n.T("the kind of a list must end in List, and %q does not", h.Kind), "kind")
	}
	return []*Object{{GroupVersionKind: version.WithKind(h.Kind), Namespace: h.Metadata.Namespace, Name: h.Metadata.Name, JSON: data, document: d, path: path}}, nil
}

func (d *document) readItems(data jsontext.Value, implied header, path []any) (all []*Object, err error) {
	var items []jsontext.Value
	if data != nil && json.Unmarshal(data, &items) != nil {
		return nil, d.at(d.lineOf(path)).Refuse(i18n.T("%s: %s", "items", i18n.T("must be a list")))
	}
	for i, item := range items {
		objects, err := d.readValue(item, implied, append(slices.Clip(path), i))
		if err != nil {
			return nil, err
		}
		all = append(all, objects...)
	}
	return all, nil
}
