package inventory

import (
	"cmp"
	"slices"
	"strings"

	"berth/internal/kinds"
	"berth/internal/patch"
)

const maxSummaryKeys = 3

// A RuleSummary sums up one section of a workload.
type RuleSummary struct {
	Section string `json:"section" validate:"required" example:"tolerations"`
	// Rows in the section, over all templates.
	Count int `json:"count" validate:"required"`
	// The first few keys of those rows, as key=value where a row has a single value field.
	Keys []string `json:"keys" validate:"required"`
} // @name RuleDigest

// summarizeRules sums up an object's placement rules, and lists what they mention for Workload.references.
func summarizeRules(object *kinds.Object) (summaries []RuleSummary, references string) {
	var mentioned []string
	for _, section := range patch.SectionsOf(object) {
		if section.Name == "rollout" {
			continue
		}
		rows, _ := section.List(object, patch.AllTemplates) // the editor explains a section that cannot be read
		if rows = slices.DeleteFunc(rows, isDefaultScheduler); len(rows) == 0 {
			continue
		}
		d := RuleSummary{Section: section.Name, Count: len(rows)}
		for _, row := range rows {
			mentioned = mentions(row, mentioned)
			if key := shortForm(row); key != "" && len(d.Keys) < maxSummaryKeys && !slices.Contains(d.Keys, key) {
				d.Keys = append(d.Keys, key)
			}
		}
		summaries = append(summaries, d)
	}
	return summaries, "\n" + strings.Join(mentioned, "\n") + "\n"
}

// isDefaultScheduler spots the one setting that the API server fills in on every template.
func isDefaultScheduler(row patch.Row) bool {
	return row["key"] == "schedulerName" && row["value"] == "default-scheduler"
}

// shortForm leaves out a list of values, whose operator may be NotIn.
func shortForm(row patch.Row) string {
	found := requirement(patch.Row{"key": row["key"], "topologyKey": row["topologyKey"], "value": row["value"]})
	if len(found) == 0 {
		return ""
	}
	return strings.TrimSuffix(found[len(found)-1], "=")
}

// mentions lists the label and taint keys in a value of a row, alone and with each of their values.
func mentions(value any, found []string) []string {
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			found = mentions(element, found)
		}
	case map[string]any:
		found = append(found, requirement(value)...)
		matchLabels, _ := value["matchLabels"].(map[string]any)
		for key, label := range matchLabels {
			found = append(found, requirement(patch.Row{"key": key, "value": label})...)
		}
		for _, nested := range []string{"labelSelector", "namespaceSelector", "matchExpressions"} {
			found = mentions(value[nested], found)
		}
		found = append(found, stringsIn(value["matchLabelKeys"])...)
		found = append(found, stringsIn(value["mismatchLabelKeys"])...)
	}
	return found
}

// requirement gives a row's key, then key=value for each of its values.
func requirement(row patch.Row) []string {
	key := cmp.Or(stringsIn([]any{row["key"], row["topologyKey"]})...)
	if key == "" {
		return nil
	}
	found := []string{key}
	for _, value := range slices.Concat(stringsIn([]any{row["value"]}), stringsIn(row["values"])) {
		found = append(found, key+"="+value)
	}
	return found
}

func stringsIn(list any) []string {
	elements, _ := list.([]any)
	var found []string
	for _, element := range elements {
		if text, ok := element.(string); ok {
			found = append(found, text)
		}
	}
	return found
}
