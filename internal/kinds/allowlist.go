package kinds

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime"

	"berth/configs"
)

// An Allowlist says which parts of a value a snapshot may hold: those that any of its rules allows.
type Allowlist []*allowRule

// An allowRule is one node of configs/allowlist.yaml, which explains them.
type allowRule struct {
	all  bool
	when Condition
	// keys has the rule for each key, and prefixes for each that begins so. A rule with neither is a leaf.
	keys, prefixes map[string]*allowRule
}

var (
	allowLeaf = Allowlist{{}}
	allowAll  = Allowlist{{all: true}}
)

// allowRules are the file's, by their key at its top.
var allowRules = sync.OnceValue(func() map[string]*allowRule {
	var file map[string]any
	if err := yaml.Unmarshal(configs.Allowlist, &file); err != nil {
		panic(err) // the file is part of the program
	}
	return parseAllowRule(file).keys
})

func parseAllowRule(node any) *allowRule {
	rule := &allowRule{all: node == "all"}
	fields, _ := node.(map[string]any)
	for key, below := range fields {
		tests, isCondition := below.([]any)
		for _, test := range tests {
			rule.when = append(rule.when, test.(string))
		}
		if !isCondition {
			rule.set(key, parseAllowRule(below))
		}
	}
	return rule
}

func (r *allowRule) set(key string, below *allowRule) {
	into := &r.keys
	if prefix, isPrefix := strings.CutSuffix(key, "*"); isPrefix {
		key, into = prefix, &r.prefixes
	}
	if *into == nil {
		*into = map[string]*allowRule{}
	}
	(*into)[key] = below
}

func (r *allowRule) isLeaf() bool { return r.keys == nil && r.prefixes == nil }

// allowed gives a part of the file, or nothing if it has none of that name.
func allowed(name string) Allowlist {
	if rule := allowRules()[name]; rule != nil {
		return Allowlist{rule}
	}
	return nil
}

// at gives the allowlist of an object that has such a value at a path.
func (a Allowlist) at(path Path) (moved Allowlist) {
	for _, rule := range a {
		for _, step := range slices.Backward(path) {
			above := &allowRule{}
			above.set(step.(string), rule)
			rule = above
		}
		moved = append(moved, rule)
	}
	return moved
}

func (a Allowlist) ofKey(key string) (below Allowlist) {
	for _, rule := range a {
		if named := rule.keys[key]; named != nil {
			below = append(below, named)
		}
		for prefix, matched := range rule.prefixes {
			if strings.HasPrefix(key, prefix) {
				below = append(below, matched)
			}
		}
	}
	return below
}

// ofElement has the list's own rules, or those of a path that steps into it by "*" or, as lookup does, by a type.
func (a Allowlist) ofElement(element any) (below Allowlist) {
	for _, rule := range a {
		if !rule.when.holds(asMap(element)) {
			continue
		}
		below = append(below, cmp.Or(rule.prefixes[""], rule))
		if typed := rule.keys[stringAt(element, "type")]; typed != nil {
			below = slices.Concat(below, Allowlist{typed}, allowLeaf.at(Path{"type"}))
		}
	}
	return below
}

func asMap(node any) map[string]any {
	fields, _ := node.(map[string]any)
	return fields
}

// Keep copies what is allowed of a value. It is nil if nothing is.
func (a Allowlist) Keep(node any) any {
	kept, _ := a.split(node)
	return kept
}

// split also gives what is left out, which is nil if nothing is, and in which the elements of a list keep their places.
func (a Allowlist) split(node any) (kept, omitted any) {
	if len(a) == 0 || node == nil {
		return nil, node
	}
	if slices.ContainsFunc(a, func(rule *allowRule) bool { return rule.all }) {
		return runtime.DeepCopyJSONValue(node), nil
	}
	switch node := node.(type) {
	case map[string]any:
		return a.splitMap(node)
	case []any:
		return a.splitList(node)
	}
	if slices.ContainsFunc(a, (*allowRule).isLeaf) {
		return node, nil
	}
	return nil, node
}

func (a Allowlist) splitMap(node map[string]any) (kept, omitted any) {
	in, out := map[string]any{}, map[string]any{}
	for key, value := range node {
		allowed, rest := a.ofKey(key).split(value)
		// Annotations that are all left out are as good as none.
		if allowed != nil && (key != "annotations" || !blank(allowed)) {
			in[key] = allowed
		}
		if rest != nil {
			out[key] = rest
		}
	}
	if len(out) == 0 {
		return in, nil
	}
	return in, out
}

func (a Allowlist) splitList(node []any) (kept, omitted any) {
	in, out := []any{}, make([]any, len(node))
	for i, element := range node {
		var allowed any
		if allowed, out[i] = a.ofElement(element).split(element); allowed != nil {
			in = append(in, allowed)
		}
		if out[i] != nil {
			omitted = out
		}
	}
	if len(in) == 0 && len(node) > 0 {
		return nil, omitted
	}
	return in, omitted
}
