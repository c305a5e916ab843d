package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/duke-git/lancet/v2/slice"
	"k8s.io/apimachinery/pkg/util/duration"

	"berth/internal/editor"
	"berth/internal/i18n"
	"berth/internal/patch"
	"berth/internal/preview"
	"berth/internal/problem"
)

const (
	// maxNamed is how many names a cell holds, and maxListed how many rows a table of pods. -o json has more.
	maxNamed  = 3
	maxListed = 20
)

func age(since time.Time) string { return duration.HumanDuration(time.Since(since)) }

// someOf names the first few of count things.
func someOf(names []string, count int) string {
	names = names[:min(len(names), maxNamed)]
	if count > len(names) && len(names) > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), count-len(names))
	}
	return strings.Join(names, ", ")
}

// printPlacement prints the nodes that take one more pod, and what rules out each of the others.
func (p *printer) printPlacement(answer *preview.Preview) {
	placement := answer.After
	if placement == nil {
		return
	}
	var rows [][]any
	if placement.Fit > 0 {
		rows = append(rows, []any{placement.Fit, paint(green, "fits"), someOf(placement.Nodes, placement.Fit)})
	}
	for _, r := range placement.Rejected {
		rows = append(rows, []any{r.Count, r.Detail, someOf(r.Nodes, r.Count)})
	}
	if answer.NodesHidden {
		p.section("NODES VERDICT", slice.Map(rows, func(_ int, row []any) []any { return row[:2] }))
	} else {
		p.section("NODES VERDICT NAMES", rows)
	}
	p.printList("Not checked:", placement.Unchecked)
}

// section is a table after a blank line.
func (p *printer) section(header string, rows [][]any) {
	if len(rows) > 0 {
		p.line("")
		p.table(header, rows)
	}
}

func (p *printer) printList(title string, items []i18n.Text) {
	if len(items) > 0 {
		p.line("\n%s", title)
	}
	for _, item := range items {
		p.line("  %s", item)
	}
}

// printWarnings leaves out those that the summary has said.
func (p *printer) printWarnings(warnings []problem.Warning, summary i18n.Text) {
	warnings = slice.Filter(warnings, func(_ int, w problem.Warning) bool { return !strings.Contains(summary.String(), w.Msg.String()) })
	if len(warnings) > 0 {
		p.line("")
	}
	for _, w := range warnings {
		p.line("%s %s", paint(yellow, w.Code+":"), w.Msg)
	}
}

// printFixes gives each fix as a command. It follows the edits that were previewed.
func (s *session) printFixes(p *printer, t editor.Target, fixes []preview.Fix, previewed []patch.Edit) {
	typed := map[string]bool{}
	for _, edit := range previewed {
		typed[edit.Section] = true
	}
	for i, fix := range fixes {
		title := "Or:"
		if i == 0 {
			title = "\nFix:"
		}
		p.line(title+" %s", fix.Summary)
		// A fix of what has just been typed is made by typing that again, not by a command that adds and then corrects it.
		if !slices.ContainsFunc(fix.Edits, func(edit patch.Edit) bool { return typed[edit.Section] }) {
			fix.Edits = slices.Concat(previewed, fix.Edits)
			p.line("  %s", paint(cyan, s.fixLine(t, fix)))
		}
	}
}

// printDraft prints the rows that edits add, change and remove.
func (p *printer) printDraft(draft []patch.DraftRow, severalTemplates bool) {
	var rows [][]any
	add := func(mark string, c colour, row patch.DraftRow, rule patch.Rule) {
		if !severalTemplates {
			row.Template = ""
		}
		cells := ruleCells(mark, row.Section, row.Template, rule)
		rows = append(rows, []any{paint(c, cells[0]), cells[1]})
	}
	for _, row := range draft {
		switch row.State {
		case "added":
			add("+ ", green, row, row.Rule)
		case "changed":
			if ruleInWords(row.Section, row.Was) != ruleInWords(row.Section, row.Rule) {
				add("- ", red, row, row.Was)
				add("+ ", green, row, row.Rule)
			}
		case "removed":
			add("- ", red, row, row.Rule)
		}
	}
	if len(rows) > 0 {
		p.line("")
		p.columns(rows)
	}
}

// printConfirmation says what harm a write would do.
func (p *printer) printConfirmation(c *editor.Confirmation) {
	if c == nil {
		return
	}
	p.line("\n%s %s", paint(red, "Needs confirmation:"), i18n.Sentence(c.Msg))
	var pods [][]any
	for _, pod := range c.Evicted {
		pods = append(pods, []any{pod.Namespace, pod.Name, cmp.Or(pod.Node, "-"), "evicted"})
	}
	for _, pod := range c.Preempted {
		pods = append(pods, []any{pod.Namespace, pod.Name, cmp.Or(pod.Node, "-"), "preempted"})
	}
	count := c.PreemptedCount
	if c.EvictedCount != nil {
		count += *c.EvictedCount
	}
	p.sectionOf(count, "NAMESPACE POD NODE FATE", pods)
	p.sectionOf(c.DisruptedCount, "NAMESPACE WORKLOAD READY LOWEST FINAL", slice.Map(c.Disrupted, func(_ int, d preview.Disruption) []any {
		return []any{d.Namespace, objectName(d.Kind, d.Name), d.Ready, d.Lowest, d.Final}
	}))
}

// sectionOf prints the first of count rows, and says how many it has left out.
func (p *printer) sectionOf(count int, header string, rows [][]any) {
	rows = rows[:min(len(rows), maxListed)]
	if p.section(header, rows); count > len(rows) && len(rows) > 0 {
		p.line("and %s more", count-len(rows))
	}
}
