package cli

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/duke-git/lancet/v2/slice"
	"github.com/go-json-experiment/json/jsontext"

	"berth/internal/client"
	"berth/internal/editor"
	"berth/internal/inventory"
	"berth/internal/kinds"
	"berth/internal/problem"
)

// builtInGroups win where a custom kind has the same name, as they do in kubectl.
var builtInGroups = []string{kinds.CoreGroup, "apps", "batch"}

// splitName reads KIND, KIND/NAME or KIND NAME.
func splitName(args []string) (kind, name string, err error) {
	kind, name, slashed := strings.Cut(strings.Join(args, "/"), "/")
	kind, name = strings.TrimSpace(kind), strings.TrimSpace(name)
	if len(args) > 0 && (kind == "" || slashed && name == "" || strings.Contains(name, "/")) {
		return "", "", fmt.Errorf("%q does not name one object; write KIND/NAME, as in deploy/web", strings.Join(args, " "))
	}
	return kind, name, nil
}

func (s *session) kinds() ([]inventory.Kind, error) {
	list, _, err := call[inventory.KindList](s, client.Request{Path: s.path("kinds")})
	if err != nil {
		return nil, err
	}
	return list.Rows, nil
}

func namesOf(k inventory.Kind) []string {
	return append([]string{strings.ToLower(k.Kind), k.Resource}, k.ShortNames...)
}

func isNode(k inventory.Kind) bool { return k.Group == kinds.CoreGroup && k.Kind == "Node" }

// qualified tells a kind from its namesakes in a list's filter. It is empty for no kind.
func qualified(k inventory.Kind) string { return joinParts(".", strings.ToLower(k.Kind), k.Group) }

// findKind takes a kind's name, plural or short name in any letter case, perhaps with .GROUP or .VERSION.GROUP.
func (s *session) findKind(typed string) (inventory.Kind, error) {
	served, err := s.kinds()
	if err != nil {
		return inventory.Kind{}, err
	}
	name, group, _ := strings.Cut(strings.ToLower(typed), ".")
	var found []inventory.Kind
	var known []string
	for _, k := range served {
		known = append(known, namesOf(k)...)
		version, rest, _ := strings.Cut(group, ".")
		inGroup := group == "" || group == k.Group || slices.Contains(k.Versions, version) && kinds.GroupName(rest) == k.Group
		if !inGroup || !slices.Contains(namesOf(k), name) {
			continue
		}
		if found = append(found, k); slices.Contains(builtInGroups, k.Group) {
			return k, nil
		}
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return inventory.Kind{}, fmt.Errorf("%q can mean %s; write one of those", typed, strings.Join(slice.Map(found, func(_ int, k inventory.Kind) string { return qualified(k) }), " or "))
	}
	if meant := problem.Likely(name, slices.Values(slice.Unique(known))); meant != "" {
		return inventory.Kind{}, fmt.Errorf("%s has no kind %q that Berth knows; did you mean %s?", s.cluster, typed, meant)
	}
	plurals := slice.Unique(slice.Map(served, func(_ int, k inventory.Kind) string { return k.Resource }))
	return inventory.Kind{}, fmt.Errorf("%s has no kind %q that Berth knows; write KIND/NAME with one of: %s", s.cluster, typed, strings.Join(plurals, ", "))
}

// findTarget reads the arguments that name one object.
func (s *session) findTarget(args []string) (editor.Target, error) {
	typed, name, err := splitName(args)
	switch {
	case err != nil:
		return editor.Target{}, err
	case name == "":
		return editor.Target{}, errors.New("name an object as KIND/NAME, as in deploy/web")
	case s.allNamespaces:
		return editor.Target{}, errors.New("an object's name does not go with --all-namespaces; name its namespace with -n")
	}
	kind, err := s.findKind(typed)
	return s.target(kind, name), err
}

func (s *session) target(kind inventory.Kind, name string) editor.Target {
	t := editor.Target{Cluster: s.cluster, Group: kind.Group, Version: kind.Version, Kind: kind.Kind, Namespace: kinds.NoNamespace, Name: name}
	if kind.Namespaced {
		t.Namespace = s.namespace
	}
	return t
}

// actionPath is the path of an action on an object.
func actionPath(t editor.Target, action string) string {
	segments := []string{t.Kind, "group", t.Group, "version", t.Version, action, "ns", t.Namespace, "name", t.Name}
	return clusterPath(t.Cluster, strings.Join(slice.Map(segments, func(_ int, segment string) string { return url.PathEscape(segment) }), "/"))
}

func objectName(kind, name string) string { return strings.ToLower(kind) + "/" + name }

// describe names an object for people.
func describe(kind, namespace, name string) string {
	if namespace == kinds.NoNamespace || namespace == "" {
		return objectName(kind, name)
	}
	return objectName(kind, name) + " in " + namespace
}

func describeTarget(t editor.Target) string { return describe(t.Kind, t.Namespace, t.Name) }

func (s *session) getScheduling(t editor.Target) (*editor.Scheduling, jsontext.Value, error) {
	return call[editor.Scheduling](s, client.Request{Path: actionPath(t, "get_scheduling")})
}

// scheduling is getScheduling that suggests another name for a missing object.
func (s *session) scheduling(t editor.Target) (*editor.Scheduling, error) {
	scheduling, _, err := s.getScheduling(t)
	return scheduling, s.suggest(t, err)
}

// suggest says where a missing object was sought, and which one may have been meant. With no Kind, any workload may be.
func (s *session) suggest(t editor.Target, err error) error {
	if !problem.Is(err, problem.NotFound) || t.Namespace == kinds.NoNamespace {
		return err
	}
	err = fmt.Errorf("%w in the namespace %s", err, t.Namespace)
	list, _, unlisted := callAll[inventory.WorkloadList](s, client.Request{Path: s.path("workloads")})
	if unlisted != nil {
		return err
	}
	var nearby []string
	for _, w := range list.Rows {
		sameKind := t.Kind == "" || w.Kind == t.Kind
		switch {
		case w.Name == t.Name && sameKind && w.Namespace == t.Namespace:
			return errors.Unwrap(err) // something else is missing, such as a template
		case w.Name == t.Name && (sameKind || w.Namespace == t.Namespace):
			return fmt.Errorf("%w; did you mean %s -n %s?", err, objectName(w.Kind, w.Name), w.Namespace)
		case sameKind && w.Namespace == t.Namespace:
			nearby = append(nearby, w.Name)
		}
	}
	if meant := problem.Likely(t.Name, slices.Values(nearby)); meant != "" {
		return fmt.Errorf("%w; did you mean %s?", err, meant)
	}
	return err
}
