package patch

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	"berth/internal/i18n"
	"berth/internal/problem"
)

// A LabelSelector matches objects by their labels. An empty one matches all of them.
type LabelSelector struct {
	MatchLabels      map[string]string  `json:"matchLabels,omitzero"`
	MatchExpressions []LabelRequirement `json:"matchExpressions,omitzero"`
} // @name LabelSelector

// A LabelRequirement is one condition on a label.
type LabelRequirement struct {
	Key      string   `json:"key"`
	Operator string   `json:"operator" enums:"In,NotIn,Exists,DoesNotExist"`
	Values   []string `json:"values,omitzero"`
} // @name LabelRequirement

var requirementShape = shapeOf[LabelRequirement]()

// readSelector keeps an empty selector: {} matches everything, and no selector matches nothing.
func readSelector(name string, value any) (any, error) {
	sent, ok := value.(map[string]any)
	if !ok {
		return nil, problem.InField(problem.BadRequest, name, "must be an object")
	}
	selector := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(sent)) {
		var part any
		var err error
		switch field := name + "." + key; {
		case key != "matchLabels" && key != "matchExpressions":
			err = problem.InField(problem.BadRequest, field, "is an unknown field")
		case sent[key] == nil:
		case key == "matchLabels":
			part, err = readMatchLabels(field, sent[key])
		default:
			part, err = readMatchExpressions(field, sent[key])
		}
		if err != nil {
			return nil, err
		}
		if part != nil {
			selector[key] = part
		}
	}
	return selector, nil
}

func readMatchLabels(name string, value any) (any, error) {
	sent, ok := value.(map[string]any)
	if !ok {
		return nil, problem.InField(problem.BadRequest, name, "must be an object")
	}
	labels := make(map[string]any, len(sent))
	for key, value := range sent {
		word, ok := value.(string)
		if !ok {
			return nil, problem.InField(problem.BadRequest, name+"."+key, "must be a string")
		}
		labels[strings.TrimSpace(key)] = strings.TrimSpace(word)
	}
	if len(labels) < len(sent) {
		return nil, problem.InField(problem.Invalid, name, "holds one key twice, with and without spaces")
	}
	return orNil(labels), nil
}

func readMatchExpressions(name string, value any) (any, error) {
	sent, ok := value.([]any)
	if !ok {
		return nil, problem.InField(problem.BadRequest, name, "must be a list of objects")
	}
	var expressions []any
	for _, item := range sent {
		fields, ok := item.(map[string]any)
		if !ok {
			return nil, problem.InField(problem.BadRequest, name, "must be a list of objects")
		}
		for key, value := range fields {
			c, known := requirementShape.columns[key]
			if !known {
				return nil, problem.InField(problem.BadRequest, name+"."+key, "is an unknown field")
			}
			if _, err := c.read(name+"."+key, value); err != nil {
				return nil, err
			}
		}
		expressions = append(expressions, requirementShape.Known(fields))
	}
	if expressions == nil {
		return nil, nil
	}
	return expressions, nil
}

func typedSelector(value any) *metav1.LabelSelector {
	fields, ok := value.(map[string]any)
	selector := &metav1.LabelSelector{}
	if !ok || runtime.DefaultUnstructuredConverter.FromUnstructured(fields, selector) != nil {
		return nil
	}
	return selector
}

func selectorText(value map[string]any) string {
	return metav1.FormatLabelSelector(typedSelector(value))
}

// fillOwnSelector replaces "self": true with the workload's own selector. Keys in matchLabelKeys are
// left out of it, because the API server refuses a Pod that has a key in both.
func fillOwnSelector(s *rowList, row Row) {
	if row["self"] == nil {
		return
	}
	own := s.object().Template(s.template).Selector()
	if own == nil {
		return
	}
	folded := wordsOf(row["matchLabelKeys"])
	maps.DeleteFunc(own.MatchLabels, func(key, _ string) bool { return slices.Contains(folded, key) })
	own.MatchExpressions = slices.DeleteFunc(own.MatchExpressions, func(r metav1.LabelSelectorRequirement) bool {
		return slices.Contains(folded, r.Key)
	})
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(own)
	if sent := row["labelSelector"]; err == nil && (sent == nil || equalTo(fields)(sent)) {
		row["labelSelector"] = fields
		delete(row, "self")
	}
}

// podSelector checks the fields that choose pods, in a pod affinity or a spread row.
func (c *checker) podSelector() {
	switch {
	case c.row["self"] != nil && c.row["labelSelector"] != nil:
		c.fault("self", i18n.T("send either self or labelSelector, not both"))
	case c.row["self"] != nil:
		c.fault("self", i18n.T("this workload has no selector or pod labels of its own; send labelSelector"))
	}
	selected, mismatched := sets.New(c.selector("labelSelector")...), sets.New(wordsOf(c.row["mismatchLabelKeys"])...)
	for _, name := range []string{"matchLabelKeys", "mismatchLabelKeys"} {
		for _, key := range wordsOf(c.row[name]) {
			c.labelKey(name, key)
			switch {
			case c.row["labelSelector"] == nil:
				c.fault(name, i18n.T("needs a labelSelector"))
			case name == "matchLabelKeys" && selected.Has(key):
				c.fault(name, i18n.T("%q is in labelSelector too, and the cluster would refuse every pod", key))
			case name == "matchLabelKeys" && mismatched.Has(key):
				c.fault(name, i18n.T("%q is in mismatchLabelKeys too", key))
			}
		}
	}
}

// selector checks a label selector, and returns the keys that it uses.
func (c *checker) selector(name string) []string {
	selector := typedSelector(c.row[name])
	if selector == nil {
		return nil
	}
	keys := slices.Sorted(maps.Keys(selector.MatchLabels))
	for _, key := range keys {
		c.labelKey(name+".matchLabels", key)
		c.labelValue(name+".matchLabels", selector.MatchLabels[key])
	}
	for _, r := range selector.MatchExpressions {
		prefix, choices := name+".matchExpressions.", requirementShape.columns["operator"].choices
		if !slices.Contains(choices, string(r.Operator)) {
			c.fault(prefix+"operator", i18n.T("%q is not one of %s", r.Operator, strings.Join(choices, ", ")))
		}
		c.requirement(prefix, r.Key, string(r.Operator), r.Values)
		keys = append(keys, r.Key)
	}
	return keys
}
