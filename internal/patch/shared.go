package patch

import (
	"cmp"
	"slices"

	"github.com/duke-git/lancet/v2/slice"
	"k8s.io/apimachinery/pkg/util/sets"

	"berth/internal/kinds"
)

// This file is about a node selector that several templates share, as a SparkApplication's do. Each lists its rows,
// and only an edit of all templates can change them. In a draft they are therefore edited by key, with template=*.

// isShared reports whether a key is in the shared selector, or is new and would go there.
func (s *rowList) isShared(key any) bool {
	shared, _ := s.plan.Before.Shared(s.template, kinds.NodeSelector).(map[string]any)
	word, _ := key.(string)
	return shared != nil && (shared[word] != nil || kinds.Path{word}.Get(s.plan.Before.Value(s.template, kinds.NodeSelector)) == nil)
}

func forAllTemplates(verb string, rule Row) Edit {
	return Edit{Verb: verb, Section: nodeSelector.Name, Template: AllTemplates, Rule: rule}
}

// applyDrafted is apply, but that a shared row is changed or removed in every template.
func (session *editSession) applyDrafted(edit Edit) error {
	for _, one := range session.widen(edit) {
		if err := session.apply(one); err != nil {
			return err
		}
	}
	return nil
}

// widen leaves an edit that it cannot follow for apply to refuse.
func (session *editSession) widen(edit Edit) []Edit {
	template, verb := chosenTemplate(edit), edit.verb()
	if FindSection(edit.Section) != nodeSelector || verb == Add || edit.All || session.plan.Before.Shared(template, kinds.NodeSelector) == nil {
		return []Edit{edit}
	}
	t, err := session.table(nodeSelector, template)
	var b *body
	var targets []*entry
	if err == nil {
		b, err = t.base().read(edit.Rule)
	}
	if err == nil {
		targets, err = pick(t, b, verb)
	}
	if err != nil || !t.base().isShared(targets[0].row["key"]) {
		return []Edit{edit}
	}
	key := targets[0].row["key"]
	removal := forAllTemplates(Delete, Row{"key": key})
	if verb == Delete {
		return []Edit{removal}
	}
	if b.row["key"] = cmp.Or(b.row["key"], key); b.row["key"] == key {
		return []Edit{forAllTemplates(Add, b.row)}
	}
	if len(t.base().agreeing(t.base().entries, b.row, "key")) > 0 {
		return []Edit{edit} // it would be a duplicate
	}
	return []Edit{removal, forAllTemplates(Add, b.row)}
}

// tidyShared is tidyEdits, with template=* for each shared row on which all the drafted templates agree.
func tidyShared(t table, drafted *kinds.Object) []Edit {
	s, edits := t.base(), tidyEdits(t)
	if s.section != nodeSelector || s.plan.Before.Shared(s.template, kinds.NodeSelector) == nil {
		return edits
	}
	stored := slice.KeyBy(s.asRead, func(e *entry) any { return e.id })
	common := func(key any) bool {
		valueIn := func(template string) any { return kinds.Path{key}.Get(drafted.Value(template, kinds.NodeSelector)) }
		return s.isShared(key) && !slices.ContainsFunc(drafted.Templates, func(other *kinds.Template) bool { return valueIn(other.Name) != valueIn(s.template) })
	}
	return slice.FlatMap(edits, func(_ int, edit Edit) (widened []Edit) {
		if was := stored[edit.Rule["id"]]; was != nil && was.read["key"] != edit.Rule["key"] {
			widened = append(widened, forAllTemplates(Delete, Row{"key": was.read["key"]}))
		}
		if edit.Verb != Delete {
			widened = append(widened, forAllTemplates(Add, without(edit.Rule, "id")))
		}
		if slices.ContainsFunc(widened, func(one Edit) bool { return !common(one.Rule["key"]) }) {
			return []Edit{edit}
		}
		return widened
	})
}

// uniqueShared drops the copies of an edit that each template has yielded.
func uniqueShared(edits []Edit) []Edit {
	seen := sets.New[string]()
	return slices.DeleteFunc(edits, func(edit Edit) bool {
		if edit.Template != AllTemplates {
			return false
		}
		content := string(canonicalJSON(edit))
		defer seen.Insert(content)
		return seen.Has(content)
	})
}
