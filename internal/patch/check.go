package patch

import (
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/util/validation"

	"berth/internal/i18n"
	"berth/internal/problem"
)

// A checker validates one clean row as Kubernetes validates a Pod. The server of a custom kind will not,
// and its pods would be refused long after the save.
type checker struct {
	*rowList
	row    Row
	faults []problem.Field
}

func (s *rowList) validate(row Row) error {
	c := &checker{rowList: s, row: row}
	s.section.check(c)
	if len(c.faults) > 0 {
		return problem.InFields(problem.Invalid, c.faults)
	}
	return nil
}

// fault keeps the first complaint about each field.
func (c *checker) fault(field string, msg i18n.Text) {
	if len(c.faults) < problem.MaxFields && !slices.ContainsFunc(c.faults, func(f problem.Field) bool { return f.Field == field }) {
		c.faults = append(c.faults, problem.Field{Field: field, Msg: msg})
	}
}

func (c *checker) word(name string) string { return wordIn(c.row, name) }

func wordIn(row Row, column string) string {
	word, _ := row[column].(string)
	return word
}

func (c *checker) required(names ...string) {
	for _, name := range names {
		if c.row[name] == nil {
			c.fault(name, i18n.T("is required"))
		}
	}
}

func (c *checker) between(name string, low, high int64) {
	if number, sent := c.row[name].(int64); sent && (number < low || number > high) {
		c.fault(name, i18n.T("must be from %d to %d", low, high))
	}
}

func (c *checker) labelKey(field, key string) {
	if key == "" {
		c.fault(field, i18n.T("is required"))
	} else if len(validation.IsQualifiedName(key)) > 0 {
		c.fault(field, i18n.T("%.80q is not a valid key: use at most 63 letters, digits, '-', '_' or '.', with a letter or digit at each end, after an optional lower-case prefix such as example.com/", key))
	}
}

func (c *checker) labelValue(field, value string) {
	if len(validation.IsValidLabelValue(value)) > 0 {
		c.fault(field, i18n.T("%.80q is not a valid value: use at most 63 letters, digits, '-', '_' or '.', with a letter or digit at each end", value))
	}
}

func (c *checker) objectName(field, name string) {
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		c.fault(field, i18n.T("%.80q is not a valid name: use lower-case letters, digits, '-' or '.', with a letter or digit at each end", name))
	}
}

// requirement checks a condition on a label.
func (c *checker) requirement(prefix, key, operator string, values []string) {
	c.labelKey(prefix+"key", key)
	field := prefix + "values"
	switch operator {
	case "":
		c.fault(prefix+"operator", i18n.T("is required"))
	case "In", "NotIn":
		if len(values) == 0 {
			c.fault(field, i18n.T("%s needs at least one value", operator))
		}
	case "Exists", "DoesNotExist":
		if len(values) > 0 {
			c.fault(field, i18n.T("%s takes no values", operator))
		}
	case "Gt", "Lt":
		if len(values) != 1 || !isInteger(values[0]) {
			c.fault(field, i18n.T("%s needs exactly one value, a whole number", operator))
		}
	}
	for _, value := range values {
		c.labelValue(field, value)
	}
}

func isInteger(text string) bool {
	_, err := strconv.ParseInt(text, 10, 64)
	return err == nil
}

// gated notes that a column, if it is set, needs a feature gate.
func (c *checker) gated(name, gate string) {
	if c.row[name] != nil && gate != "" && c.object().Kind.BuiltIn {
		c.plan.noteMayBeDropped(i18n.T("its feature gate %s is off", gate))
	}
}

func (p *Plan) noteMayBeDropped(why i18n.Text) {
	if p.MayBeDropped.IsZero() {
		p.MayBeDropped = why
	}
}
