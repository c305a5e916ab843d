package bulk

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"berth/internal/editor"
	"berth/internal/patch"
	"berth/internal/problem"
)

// This file is about targets that have edits of their own, such as the fixes of findings.

func hasOwnEdits(targets []Row) bool {
	return slices.ContainsFunc(targets, func(row Row) bool { return len(row.Edits) > 0 })
}

// editsAfter gives all the edits of a target: those for every target, and then its own.
func (r *Row) editsAfter(common []patch.Edit) []patch.Edit {
	if len(r.Edits) == 0 {
		return common
	}
	return slices.Concat(common, r.Edits)
}

func sameEdits(a, b []patch.Edit) bool { return bytes.Equal(encode(a), encode(b)) }

// checkAllEdits wants an edit for each target.
func checkAllEdits(common []patch.Edit, targets []Row) error {
	if len(common) > 0 || !hasOwnEdits(targets) {
		return checkEdits(common)
	}
	if at := slices.IndexFunc(targets, func(row Row) bool { return len(row.Edits) == 0 }); at >= 0 {
		return lacksEdits(at)
	}
	return nil
}

func ownEditsField(target int) string { return fmt.Sprintf("targets.%d.edits", target) }

func lacksEdits(target int) error {
	return problem.InField(problem.Invalid, ownEditsField(target), "must hold at least one edit")
}

func checkOwnEdits(target int, edits []patch.Edit) error {
	if err := patch.CheckForm(edits); err != nil {
		return problem.InField(problem.From(err).Reason, ownEditsField(target), "%s", problem.From(err).Msg)
	}
	return nil
}

// joinTargets gives one row for each target. One that is named twice, as for two pod templates, gets the edits of both.
func joinTargets(targets []Row) (rows []Row) {
	at := map[editor.Target]int{}
	for _, sent := range targets {
		if i, named := at[sent.Target]; !named {
			at[sent.Target], rows = len(rows), append(rows, Row{Target: sent.Target, Edits: sent.Edits})
		} else if !sameEdits(rows[i].Edits, sent.Edits) {
			rows[i].Edits = append(slices.Clip(rows[i].Edits), sent.Edits...)
		}
	}
	return rows
}

// summarize names only the sections of the targets' own edits, since a reader of the batch may not see every target.
func summarize(common []patch.Edit, targets []Row) string {
	var sections, parts []string
	for _, row := range targets {
		for _, edit := range row.Edits {
			if name := patch.FindSection(edit.Section).Name; !slices.Contains(sections, name) {
				sections = append(sections, name)
			}
		}
	}
	if len(common) > 0 {
		parts = append(parts, patch.Summary(common))
	}
	if len(sections) > 0 {
		parts = append(parts, patch.OwnEditsSummary(sections))
	}
	return strings.Join(parts, "; ")
}

// checkOwnEditsAgainstRecord lets only the first job bring them. Whoever resumes a batch writes with their own rights,
// so nobody may have slipped another change into it.
func (j *Job) checkOwnEditsAgainstRecord() error {
	recorded, sent := itemIndex{}.add(j.record.items...), itemIndex{}
	for i, row := range j.request.Targets {
		held := recorded.find(row.Target)
		if j.first {
			if held = sent.find(row.Target); held == nil {
				sent.add(&item{Apply: row})
				continue
			}
		}
		switch {
		case len(row.Edits) == 0 && held == nil && len(j.record.edits) == 0:
			return lacksEdits(i)
		case len(row.Edits) > 0 && (held == nil || !sameEdits(held.Apply.Edits, row.Edits)):
			return problem.InField(problem.Conflict, ownEditsField(i), "differ from those that this batch was recorded with; make a new plan")
		}
	}
	return nil
}
