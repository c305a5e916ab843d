package patch

import (
	"cmp"
	"strings"

	"berth/internal/i18n"
	"berth/internal/problem"
)

// The verbs of an edit.
const (
	Add    = "add"
	Update = "update"
	Delete = "delete"
)

const (
	// maxTemplateEdits is the most edits that one request may make to one template. A draft spells an edit of
	// every template out as one for each, which is no more work.
	maxTemplateEdits = 200
	// MaxEdits is the most edits that one request may hold in all.
	MaxEdits = 10_000
)

// AllTemplates stands for every pod template of an object.
const AllTemplates = "*"

// An Edit adds, updates or deletes one row.
type Edit struct {
	Verb    string `json:"verb" validate:"required" enums:"add,update,delete"`
	Section string `json:"section" validate:"required" example:"tolerations"`
	// One of several pod templates, or * for all of them.
	Template string `json:"template,omitzero"`
	Rule     Rule   `json:"rule" validate:"required"`
	// The node affinity term that the edit is about: a termId from a draft's rows, or new to open one.
	TermID string `json:"termId,omitzero" yaml:"termId"`
	// Change nothing, rather than fail, if no row is selected.
	IfPresent bool `json:"ifPresent,omitzero" yaml:"ifPresent"`
	// With delete: remove every row that agrees with the rule, or with an empty rule, every row of the section.
	All bool `json:"all,omitzero"`
	// With delete in tolerations or node_affinity: the rule is a taint or a label, and every row that admits it by its key goes.
	Admitting bool `json:"admitting,omitzero"`
	// With add in node_selector or node_affinity: rules on the same key that no node could meet together with this one give way.
	Override bool `json:"override,omitzero"`
} // @name Edit

// CheckEdits refuses edits that are wrong whatever object they are meant for.
func CheckEdits(edits []Edit) error {
	if len(edits) > MaxEdits {
		return problem.InField(problem.TooLarge, "edits", "may hold %d items at most; send them in parts", MaxEdits)
	}
	if count := mostForOneTemplate(edits); count > maxTemplateEdits {
		return problem.InField(problem.TooLarge, "edits", "may hold %d for one pod template, and holds %d; send them in parts", maxTemplateEdits, count)
	}
	for i, edit := range edits {
		if err := edit.check(); err != nil {
			return inEdit(err, i, len(edits))
		}
	}
	return nil
}

func mostForOneTemplate(edits []Edit) int {
	named, most, general := map[string]int{}, 0, 0
	for _, edit := range edits {
		template, section := chosenTemplate(edit), FindSection(edit.Section)
		if template == "" || template == AllTemplates || section == nil || section.wholeObject {
			general++
		} else {
			named[template]++
			most = max(most, named[template])
		}
	}
	return general + most
}

func (e Edit) check() error {
	switch verb, section := e.verb(), FindSection(e.Section); {
	case verb != Add && verb != Update && verb != Delete:
		return problem.InField(problem.Invalid, "verb", "%q is not one of %s", e.Verb, "add, update, delete")
	case section == nil:
		return problem.InField(problem.Invalid, "section", "%q is not one of %s", e.Section, strings.Join(SectionNames(), ", "))
	case e.TermID != "" && (section != nodeAffinity || e.All || e.Admitting || e.Override):
		return problem.InField(problem.Invalid, "termId", "goes only with node_affinity, and not with all, admitting or override")
	case e.All && verb != Delete:
		return problem.InField(problem.Invalid, "all", "goes only with delete")
	case e.Admitting && (verb != Delete || e.All || (!section.tolerates() && section != nodeAffinity)):
		return problem.InField(problem.Invalid, "admitting", "goes only with a delete in tolerations or node_affinity, and not with all")
	case e.Override && (verb != Add || (section != nodeSelector && section != nodeAffinity)):
		return problem.InField(problem.Invalid, "override", "goes only with an add in node_selector or node_affinity")
	}
	return nil
}

func (e Edit) verb() string { return strings.ToLower(strings.TrimSpace(e.Verb)) }

// WithTemplate gives the edits that name no template this one.
func WithTemplate(edits []Edit, template string) []Edit {
	scoped := make([]Edit, len(edits))
	for i, edit := range edits {
		edit.Template = cmp.Or(edit.Template, template)
		scoped[i] = edit
	}
	return scoped
}

// inEdit says which edit of several was refused.
func inEdit(err error, index, total int) error {
	refusal := problem.From(err)
	for i := range refusal.Fields {
		refusal.Fields[i].Edit = &index
	}
	if total > 1 {
		refusal.Msg = i18n.T("edit %d of %d: %s", index+1, total, refusal.Msg)
	}
	return refusal
}

// chosenTemplate lets a row that was listed with its template be posted back as it is.
func chosenTemplate(edit Edit) string {
	listed, _ := edit.Rule["template"].(string)
	if edit.Template == "" {
		return strings.TrimSpace(listed)
	}
	return strings.TrimSpace(edit.Template)
}
