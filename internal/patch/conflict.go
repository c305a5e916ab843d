package patch

import (
	"github.com/duke-git/lancet/v2/slice"

	"berth/internal/i18n"
	"berth/internal/kinds"
)

// The ways to settle a conflict.
const (
	Mine   = "mine"
	Theirs = "theirs"
)

// A DraftConflict is rows that both the draft and someone else have changed. A version with no rows has removed them.
type DraftConflict struct {
	// Made from the three versions, so a choice lapses if one of them changes.
	ID       string        `json:"id" validate:"required"`
	Section  string        `json:"section" validate:"required"`
	Template string        `json:"template" validate:"required"`
	Msg      i18n.Text     `json:"msg" validate:"required"`
	Base     []ConflictRow `json:"base" validate:"required"`
	Mine     []ConflictRow `json:"mine" validate:"required"`
	Theirs   []ConflictRow `json:"theirs" validate:"required"`
	// The object can no longer take my version.
	OnlyTheirs bool `json:"onlyTheirs,omitzero"`
} // @name DraftConflict

// A ConflictRow is one row of a version. Node affinity rows with the same termId are ANDed.
type ConflictRow struct {
	Rule   Rule   `json:"rule" validate:"required"`
	TermID string `json:"termId,omitzero"`
} // @name ConflictRow

// keepMine looks up the choice for a conflict. One that has none is reported, and left as they have it.
func (r *rebase) keepMine(c DraftConflict) bool {
	rules := func(rows []ConflictRow) []Rule {
		return slice.Map(rows, func(_ int, row ConflictRow) Rule { return row.Rule })
	}
	template := c.Template
	if c.Section == nodeSelector.Name && r.object.Shared(template, kinds.NodeSelector) != nil {
		template = AllTemplates // the templates that share a row share its conflict, and the choice
	}
	c.ID = contentIDs{}.next(c.Section, template, rules(c.Base), rules(c.Mine), rules(c.Theirs))
	choice := r.choices[c.ID]
	if choice == Mine && !c.OnlyTheirs {
		return true
	}
	if r.dropped = true; choice != Theirs {
		r.undecided++
	}
	if choice != Theirs && !r.reported.Has(c.ID) {
		r.open = append(r.open, c)
		r.reported.Insert(c.ID)
	}
	return false
}

func describe(scope Scope, c conflict) DraftConflict {
	d := DraftConflict{Section: scope.Section, Template: scope.Template, Base: conflictRows(c.base), Mine: conflictRows(c.mine), Theirs: conflictRows(c.theirs)}
	switch {
	case len(c.base) == 0:
		d.Msg = i18n.T("Rules have been added here that do not go with yours.")
	case len(c.theirs) == 0:
		d.Msg = i18n.T("What you are changing has been removed.")
	case len(c.mine) == 0:
		d.Msg = i18n.T("What you are removing has been changed.")
	default:
		d.Msg = i18n.T("This has been changed in the cluster too.")
	}
	return d
}

func conflictRows(items []*item) []ConflictRow {
	return slice.FilterMap(items, func(_ int, i *item) (ConflictRow, bool) {
		row := ConflictRow{Rule: without(i.row, "term")}
		if i.group.term != nil {
			row.TermID = i.group.term.id
		}
		return row, !i.fixed && !i.entry.hidden
	})
}
