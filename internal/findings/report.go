package findings

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/duke-git/lancet/v2/slice"

	"berth/internal/async"
	"berth/internal/inventory"
	"berth/internal/problem"
)

// A Report holds the findings of one cluster or several, with no fixes yet. It keeps their snapshots in memory.
type Report struct {
	rows               []row
	workloads, ignored int
	gaps               []Gap
	warnings           []ClusterWarning
}

// A row is a finding, and what its fixes are searched from.
type row struct {
	Finding
	workload *examined
	template string
	// order is the index of its rule.
	order int
}

// maxWarningsOfCode keeps a reply short where thousands of objects have one fault.
const maxWarningsOfCode = 10

func (c *cluster) report(all []*examined) *Report {
	r := &Report{workloads: len(all)}
	// With no workload, there was no namespace in which to ask for the right to get placements.
	if len(all) > 0 || !c.survey.HidesNodes() {
		r.warn(c.survey.Warnings()...)
	}
	if c.lacksBudgets.Load() {
		r.warn(problem.Warn(problem.BudgetsUnknown, "Some PodDisruptionBudgets could not be read, so findings about them may be missing."))
	}
	if c.lacksAutoscalers.Load() {
		r.warn(problem.Warn(problem.AutoscalersUnknown, "Some HorizontalPodAutoscalers could not be read, so their minimums and maximums are not counted."))
	}
	var unreadable, mistyped []problem.Warning
	for _, w := range all {
		r.rows, r.ignored, w.rows = append(r.rows, w.rows...), r.ignored+w.ignored, nil
		if w.unreadable != nil && len(unreadable) < maxWarningsOfCode {
			unreadable = append(unreadable, problem.Warn(problem.TemplateUnreadable, "%s %s/%s was not examined in full: %s", w.Kind, w.Namespace, w.Name, problem.From(w.unreadable).Msg))
		}
		if w.unknownCode != "" && len(mistyped) < maxWarningsOfCode {
			mistyped = append(mistyped, unknownIgnoreCode(w.Workload, w.unknownCode))
		}
	}
	r.warn(slices.Concat(unreadable, mistyped)...)
	return r
}

func (r *Report) warn(warnings ...problem.Warning) {
	for _, warning := range warnings {
		r.warnings = append(r.warnings, ClusterWarning{Warning: warning})
	}
}

// add takes in the report of one cluster.
func (r *Report) add(cluster string, other *Report) {
	for _, one := range other.rows {
		one.Cluster = cluster
		r.rows = append(r.rows, one)
	}
	for _, gap := range other.gaps {
		r.gaps = append(r.gaps, Gap{cluster, gap.Gap})
	}
	for _, warning := range other.warnings {
		r.warnings = append(r.warnings, ClusterWarning{cluster, warning.Warning})
	}
	r.workloads, r.ignored = r.workloads+other.workloads, r.ignored+other.ignored
}

func worstFirst(a, b *row) int {
	if order := cmp.Or(a.Severity.rank()-b.Severity.rank(), a.order-b.order); order != 0 {
		return order
	}
	return cmp.Or(
		strings.Compare(a.Cluster, b.Cluster), strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name),
		strings.Compare(a.Kind, b.Kind), strings.Compare(a.Group, b.Group), strings.Compare(a.template, b.template),
	)
}

// Findings gives them in no order, and with no fixes.
func (r *Report) Findings() []Finding {
	return slice.Map(r.rows, func(_ int, one row) Finding { return one.Finding })
}

// Revise lets each finding be changed, or dropped.
func (r *Report) Revise(keep func(*Finding) bool) {
	r.rows = slice.FilterMap(r.rows, func(_ int, one row) (row, bool) {
		kept := keep(&one.Finding)
		return one, kept
	})
}

// List gives a page of the findings, or with nil all of them. It searches for the fixes of so many of the rows that it gives.
func (r *Report) List(ctx context.Context, page *inventory.Paging, withFixes int) *List {
	rows := make([]*row, len(r.rows))
	for i := range r.rows {
		rows[i] = &r.rows[i]
	}
	slices.SortFunc(rows, worstFirst)
	list := &List{Count: len(rows), Workloads: r.workloads, Ignored: r.ignored, Gaps: r.gaps, Warnings: slices.Clone(r.warnings)}
	list.count(rows)
	if page != nil {
		rows = inventory.PageOf(rows, *page)
	}
	list.Rows = slice.Map(rows, func(_ int, one *row) Finding { return one.Finding })
	list.addFixes(ctx, rows[:min(len(rows), withFixes)])
	return list
}

// count takes the rows with the worst first.
func (l *List) count(rows []*row) {
	at := map[int]int{}
	for _, one := range rows {
		if _, seen := at[one.order]; !seen {
			r := rules[one.order]
			at[one.order], l.Codes = len(l.Codes), append(l.Codes, CodeCounts{Code: r.code, Title: r.title, Why: r.why, Severity: one.Severity, Fixable: r.fixes != nil})
		}
		code := &l.Codes[at[one.order]]
		code.Count++
		code.Add(one.Severity)
		l.Severities.Add(one.Severity)
	}
}

// Add counts one finding.
func (c *Counts) Add(severity Severity) {
	switch severity {
	case Error:
		c.Error++
	case Warning:
		c.Warning++
	case Info:
		c.Info++
	}
}

// addFixes leaves a quarter of the request's time for the reply, and says so if that was too little.
func (l *List) addFixes(ctx context.Context, rows []*row) {
	if deadline, limited := ctx.Deadline(); limited {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)*3/4)
		defer cancel()
	}
	skipped := make([]bool, len(rows))
	async.Each(rows, runtime.GOMAXPROCS(0), func(i int, one *row) {
		if rules[one.order].fixes == nil {
			return
		}
		if fixes, msg := one.findFixes(ctx); ctx.Err() == nil {
			l.Rows[i].Fixes, l.Rows[i].Msg = fixes, msg
		} else {
			skipped[i] = true
		}
	})
	if count := slice.Count(skipped, true); count > 0 {
		l.Warnings = append(l.Warnings, ClusterWarning{Warning: problem.Warn(problem.FixesSkipped, "There was no time to search for the fixes of %d rows. Ask for fewer rows at a time.", count)})
	}
}
