package kinds

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/duke-git/lancet/v2/slice"
	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
)

// byShape reports whether the kind has no row, so that its objects are read by their shape.
func (k *Kind) byShape() bool { return len(k.Templates) == 0 && len(k.Fields) == 0 }

func hasContainers(node any) bool {
	_, has := Path{"containers"}.Get(node).([]any)
	return has
}

// search visits each map that has the shape of a pod spec.
func search(node any, at Path, visit func(Path)) {
	if hasContainers(node) && len(at) > 0 {
		visit(at)
		return
	}
	eachChild(node, func(step, child any) {
		if len(at) > 0 || (step != "status" && step != "metadata") {
			search(child, at.child(step), visit)
		}
	})
}

// doubtOfShape says why the templates found by shape may not be all that the pods are made from, and which row to add.
func (o *Object) doubtOfShape() i18n.Text {
	strays := o.strayFields()
	holders := slice.Map(strays, func(_ int, path Path) Path { return path.parent() })
	refuse := func(finding i18n.Text) i18n.Text {
		return i18n.T("Berth does not know how this %s's operator makes its pods, and %s. Check this row against the operator's manual, and add it under kinds in Berth's config: %s",
			o.Kind.Kind, finding, o.suggestRow(holders))
	}
	if len(strays) > 0 {
		return refuse(i18n.T("scheduling fields lie outside a pod template, at %s", listPaths(strays)))
	}
	checked := map[string]bool{}
	for _, t := range o.Templates {
		if t.partial() {
			return refuse(i18n.T("%s looks like sidecars or an override, not like the whole pod", t.Path.child("containers").String()))
		}
		if bare := t.siblingsWithoutContainers(checked); len(bare) > 0 {
			return refuse(i18n.T("%s has no pod template with containers, unlike its neighbours", listPaths(bare)))
		}
	}
	return i18n.Text{}
}

const maxNamed = 5

func listPaths(paths []Path) string {
	names := slice.Map(paths[:min(len(paths), maxNamed)], func(_ int, path Path) string { return path.String() })
	if len(paths) > maxNamed {
		names = append(names, "…")
	}
	return strings.Join(names, ", ")
}

var schedulingKeys = []any{
	"tolerations", "nodeSelector", "affinity", "nodeAffinity", "podAffinity", "podAntiAffinity", "topologySpreadConstraints",
	"priorityClassName", "schedulerName", "runtimeClassName",
}

// strayFields finds the scheduling fields that belong to no template found.
func (o *Object) strayFields() []Path {
	var strays []Path
	var walk func(node any, at Path, inTemplate bool)
	walk = func(node any, at Path, inTemplate bool) {
		isTemplate := !inTemplate && len(at) > 0 && hasContainers(node)
		eachChild(node, func(step, child any) {
			switch {
			case step == "metadata", len(at) == 0 && step == "status", isTemplate && podSpecKeys[step]:
			case slices.Contains(schedulingKeys, step) && !blank(child):
				strays = append(strays, at.child(step))
			default:
				walk(child, at.child(step), inTemplate || isTemplate)
			}
		})
	}
	walk(o.Content, nil, false)
	return strays
}

var podSpecKeys = func() map[any]bool {
	names := map[any]bool{}
	for field := range reflect.TypeFor[corev1.PodSpec]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		names[name] = true
	}
	return names
}()

var overrideKey = regexp.MustCompile(`(?i)^(.*overrides?|.*patch(es)?|sidecars?)$`)

// partial reports whether the containers are probably not the pod's own: they name no image, lie under a key such as
// "override", or stand among an operator's settings rather than in a pod spec.
func (t *Template) partial() bool {
	spec, _ := t.Path.Get(t.object.Content).(map[string]any)
	containers, _ := spec["containers"].([]any)
	imageless := !slices.ContainsFunc(containers, func(container any) bool { return !isMap(container) || !blank(lookup(container, "image")) })
	overrides := slices.ContainsFunc(t.Path, func(step any) bool {
		key := fmt.Sprint(step)
		return overrideKey.MatchString(key) && !strings.HasSuffix(strings.ToLower(key), "dispatch")
	})
	if imageless || overrides || spec["image"] != nil {
		return true
	}
	if len(t.Path) > 1 && slices.Contains(wrapperKeys, t.Path[len(t.Path)-1]) {
		return false // in a pod template, a key that Berth does not know is a newer one
	}
	return slices.ContainsFunc(sortedKeys(spec), func(key string) bool {
		return !podSpecKeys[key] && key != "name" && key != "replicas" && key != "selector"
	})
}

// siblingsWithoutContainers finds what is laid out like the template's surroundings and has no containers: any other
// element of a list, or another key of a map that has the same keys below it. Each list or map is checked once.
func (t *Template) siblingsWithoutContainers(checked map[string]bool) []Path {
	var bare []Path
	for i, step := range t.Path {
		_, inList := step.(int)
		above, below := t.Path[:i], t.Path[i+1:]
		place := above.String() + " " + pattern(below)
		if checked[place] || !inList && len(below) < 2 {
			continue
		}
		checked[place] = true
		eachChild(above.Get(t.object.Content), func(step, sibling any) {
			if !holdsContainers(sibling) && (inList || isMap(below.Get(sibling))) && (i > 0 || step != "status") {
				bare = append(bare, above.child(step))
			}
		})
	}
	return bare
}

func holdsContainers(node any) bool {
	found := false
	search(node, Path{""}, func(Path) { found = true })
	return found
}

// pattern is a path as a row gives it.
func pattern(path Path) string {
	var dotted strings.Builder
	for _, step := range path {
		switch key, isKey := step.(string); {
		case !isKey:
			dotted.WriteString(".*")
		case strings.Contains(key, "."):
			dotted.WriteString("[" + key + "]")
		default:
			dotted.WriteString("." + key)
		}
	}
	return strings.TrimPrefix(dotted.String(), ".")
}

// suggestRow is a row for the config with every place found, for a person to check.
func (o *Object) suggestRow(holders []Path) string {
	var templates []string
	for _, t := range o.Templates {
		row := fmt.Sprintf("path: %q", pattern(t.Path))
		if list := strings.LastIndex(pattern(t.Path), "*."); list >= 0 {
			row = fmt.Sprintf("path: %q, podSpec: %q, needsContainers: true", pattern(t.Path)[:list+1], pattern(t.Path)[list+2:])
		}
		if t.partial() {
			row += ", container: {name: main}"
		}
		templates = append(templates, "{"+row+"}")
	}
	for _, holder := range holders {
		templates = append(templates, fmt.Sprintf("{path: %q, flat: true}", pattern(holder)))
	}
	templates = slice.Unique(templates)
	return fmt.Sprintf("{group: %q, kind: %s, templates: [%s]}", o.Kind.Group, o.Kind.Kind, strings.Join(templates[:min(len(templates), 4*maxNamed)], ", "))
}
