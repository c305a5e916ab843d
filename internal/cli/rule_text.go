package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"berth/internal/patch"
)

// A spelling writes a row as edit's flags take it. It holds the fields that have not been written yet.
type spelling patch.Row

// take gives a field as text, or "" if it is absent.
func (s spelling) take(field string) string {
	value := s[field]
	delete(s, field)
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	case []string:
		return strings.Join(value, ",")
	case []any:
		words := make([]string, len(value))
		for i, word := range value {
			words[i] = fmt.Sprint(word)
		}
		return strings.Join(words, ",")
	}
	return compactJSON(value)
}

func compactJSON(value any) string {
	encoded, _ := json.Marshal(value, json.Deterministic(true)) // it was read from JSON, or made by a flag
	return string(encoded)
}

func joinParts(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

func (s spelling) pair() string { return joinParts("=", s.take("key"), s.take("value")) }

func (s spelling) requirement() string {
	key, values := s.take("key"), s.take("values")
	switch operator := s.take("operator"); operator {
	case "In", "NotIn":
		return key + " " + strings.ToLower(operator) + " (" + values + ")"
	case "DoesNotExist":
		return "!" + key
	case "Gt":
		return key + ">" + values
	case "Lt":
		return key + "<" + values
	}
	return key
}

// podSelector leaves a selector of all pods to be shown as a field.
func (s spelling) podSelector() string {
	delete(s, "self")
	var selector metav1.LabelSelector
	fields, _ := s["labelSelector"].(map[string]any)
	if len(fields) == 0 || runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &selector) != nil {
		return ""
	}
	delete(s, "labelSelector")
	return metav1.FormatLabelSelector(&selector)
}

// spell gives a row in the syntax of its section's flag, and the fields for which that has no place.
func spell(section string, row patch.Row) (text string, rest spelling) {
	s := spelling(maps.Clone(row))
	switch section {
	case "tolerations", "taints":
		if s["key"] != nil {
			delete(s, "operator")
		}
		text = joinParts(":", s.pair(), s.take("effect"), s.take("tolerationSeconds"))
	case "node_affinity":
		text = joinParts(":", s.requirement(), s.take("weight"))
	case "pod_affinity", "pod_anti_affinity":
		text = joinParts(":", s.take("topologyKey"), s.podSelector(), s.take("weight"))
	case "topology_spread":
		text = joinParts(":", s.take("topologyKey"), s.take("maxSkew"), s.take("whenUnsatisfiable"), s.podSelector())
		for _, option := range spreadOptions {
			if s[option] != nil {
				text += ":" + option + "=" + s.take(option)
			}
		}
	default:
		text = s.pair()
	}
	return text, s
}

// ruleInWords gives a row to read: as its flag takes it, and then whatever else it has.
func ruleInWords(section string, row patch.Row) string {
	text, rest := spell(section, row)
	var notes []string
	if section == "node_affinity" && row["weight"] == nil {
		notes = append(notes, "required")
	} else if section == "node_affinity" {
		notes = append(notes, "preferred")
	}
	for _, field := range slices.Sorted(maps.Keys(rest)) {
		switch value := rest.take(field); {
		case field == "id" || field == "template" || field == "term" && value == "0":
		case value == "true":
			notes = append(notes, field)
		default:
			notes = append(notes, field+" "+value)
		}
	}
	if len(notes) > 0 {
		return joinParts("  ", text, "("+strings.Join(notes, ", ")+")")
	}
	return text
}

func sectionTitle(section string) string { return strings.ReplaceAll(section, "_", " ") }

// printRules prints the rows of each section that has some.
func (p *printer) printRules(tables patch.Tables) {
	var rows [][]any
	for _, section := range patch.SectionNames() {
		for _, row := range tables[section] {
			template, _ := row["template"].(string)
			rows = append(rows, ruleCells("  ", section, template, row))
		}
	}
	if len(rows) == 0 {
		p.line("  no rules")
	}
	p.columns(rows)
}

func ruleCells(mark, section, template string, row patch.Row) []any {
	title := sectionTitle(section)
	if template != "" {
		title += " of " + template
	}
	return []any{mark + title, ruleInWords(section, row)}
}
