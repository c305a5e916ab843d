package patch

import (
	"fmt"
	"slices"
	"strings"

	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/problem"
)

// A Section is one view of scheduling fields as rows.
type Section struct {
	Name string
	// Shape is the struct that says which fields a row has, for Swagger and for reading bodies alike.
	Shape *Shape
	// fields are the scheduling fields that the rows come from.
	fields []kinds.Field
	// wholeObject is set if the section does not belong to a pod template.
	wholeObject bool
	// selectors are the columns by which an update without an id narrows, in order.
	selectors []string
	// keyless is set if a row may lack the first selector.
	keyless bool
	// keyed is set if the selectors identify a row, so that adding sets its value.
	keyed bool
	// unique are the columns in which no two rows may both agree.
	unique []string
	// identity, if set, are the columns that a row keeps when it is changed. Otherwise the selectors say.
	identity []string
	// implied is what an absent column means.
	implied Row
	// labelled are the columns that name a row in a summary or a message.
	labelled []string

	open func(*rowList) table
	// tidy, if set, rewrites a row into its clean form.
	tidy  func(*rowList, Row)
	check func(*checker)
}

var sections = []*Section{
	tolerations, nodeAffinity, podAffinity, podAntiAffinity, topologySpread, nodeSelector, podSettings, rollout,
	taints, nodeLabels, nodeSettings, clusterTolerations, clusterAffinity, clusterWeights,
}

// Sections lists every section.
func Sections() []*Section { return sections }

// SectionNames lists the name of every section.
func SectionNames() []string { return namesOf(sections) }

// FindSection returns the section of that name, or nil.
func FindSection(name string) *Section {
	for _, section := range sections {
		if strings.EqualFold(section.Name, strings.TrimSpace(name)) {
			return section
		}
	}
	return nil
}

// SectionsOf lists the sections that an object has.
func SectionsOf(object *kinds.Object) []*Section {
	return slices.DeleteFunc(slices.Clone(sections), func(s *Section) bool { return !s.in(object) })
}

// SectionNamesOfKind lists the sections that objects of a catalogued kind can have.
func SectionNamesOfKind(kind *kinds.Kind) []string {
	return namesOf(slices.DeleteFunc(slices.Clone(sections), func(s *Section) bool {
		if s == rollout {
			return kind.Rollout == nil
		}
		if s.wholeObject {
			return kind.Fields[s.fields[0]] == ""
		}
		return len(kind.Templates) == 0
	}))
}

func namesOf(list []*Section) []string {
	names := make([]string, len(list))
	for i, section := range list {
		names[i] = section.Name
	}
	return names
}

func (s *Section) in(object *kinds.Object) bool {
	if !s.wholeObject && len(object.Templates) == 0 {
		// A template that lives elsewhere has no rows here, and a lock that says where it is.
		return len(object.Kind.Templates) > 0 && !object.Locked(s.fields[0]).IsZero()
	}
	return slices.ContainsFunc(object.Slots, func(slot kinds.Slot) bool { return slices.Contains(s.fields, slot.Field) })
}

func (s *Section) supported(object *kinds.Object) error {
	if err := Readable(object); err != nil || s.in(object) {
		return err
	}
	has := namesOf(SectionsOf(object))
	if len(has) == 0 {
		return problem.New(problem.Unsupported,
			"this %s holds no pod template; if it keeps scheduling fields elsewhere, describe it under kinds in Berth's config", object.Kind.Kind)
	}
	return problem.New(problem.Unsupported, "this %s has no %s section; it has %s", object.Kind.Kind, i18n.Name(s.Name), strings.Join(has, ", "))
}

// Editable says why no row of the section can be changed on this object, or returns nil.
func (s *Section) Editable(object *kinds.Object) error {
	if err := s.supported(object); err != nil {
		return err
	}
	if s.wholeObject || slices.ContainsFunc(s.fields, func(f kinds.Field) bool { return object.Locked(f).IsZero() }) {
		return nil
	}
	return &problem.Error{Reason: problem.Immutable, Msg: object.Locked(s.fields[0])}
}

// templates resolves the caller's choice of template for this section.
func (s *Section) templates(object *kinds.Object, choice string) ([]string, error) {
	if s.wholeObject {
		return []string{""}, nil
	}
	if choice != AllTemplates && object.Template(choice) != nil {
		return []string{choice}, nil
	}
	names := object.TemplateNames()
	switch {
	case choice == AllTemplates, choice == "" && len(names) <= 1:
		return names, nil
	case choice == "":
		return nil, problem.New(problem.Ambiguous,
			"this %s has several pod templates; set template to one of %s, or to * for all", object.Kind.Kind, strings.Join(names, ", "))
	}
	return nil, problem.New(problem.NotFound, "this %s has no pod template named %q; it has %s", object.Kind.Kind, choice, strings.Join(names, ", "))
}

// identities lists the sets of columns by which a changed row is recognised, the surest first.
func (s *Section) identities() (sets [][]string) {
	if s.identity != nil {
		return [][]string{s.identity}
	}
	for n := len(s.selectors); n > 0; n-- {
		sets = append(sets, s.selectors[:n])
	}
	return sets
}

// exclusive are the columns in which two rows cannot both agree, or nil.
func (s *Section) exclusive() []string {
	if s.keyed {
		return s.identities()[0]
	}
	return s.unique
}

func (s *Section) tidyRow(in *rowList, row Row) {
	if s.tidy != nil {
		s.tidy(in, row)
	}
}

// label names a row in a few words.
func (s *Section) label(row Row) string {
	var words []string
	for _, column := range s.labelled {
		switch value := row[column].(type) {
		case nil:
		case bool:
			if column == "value" {
				column = fmt.Sprint(value)
			}
			words = append(words, column)
		case int64:
			words = append(words, fmt.Sprintf("%s=%d", column, value))
		case map[string]any:
			words = append(words, selectorText(value))
		default:
			words = append(words, fmt.Sprint(value))
		}
	}
	return strings.Join(words, " ")
}
