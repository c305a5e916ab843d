package preview

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/duke-git/lancet/v2/slice"

	"berth/internal/async"
	"berth/internal/i18n"
	"berth/internal/patch"
	"berth/internal/problem"
	"berth/internal/scheduling/state"
	"berth/internal/source"
)

// dryRunsAtOnce bounds the templates whose Pods are being admitted at a time.
const dryRunsAtOnce = 16

func (q *Question) ofWorkload(ctx context.Context, src source.Source) (*Result, error) {
	names, err := q.templates()
	if err != nil {
		return nil, err
	}
	namespace, edited := q.Plan.Before.Namespace(), len(q.Plan.Touched) > 0
	scope := newScope(ctx, src, namespace)
	snapshot, unknown := scope.snapshotFor(namespace)
	p := newPreviewer(ctx, src, snapshot, unknown, namespace)
	p.dryRuns, p.readsRevisions, p.deletesStuckPods = !q.Quick, !q.Trimmed, q.DeleteStuckPods

	// The edit nearly always comes back from its dry run as it was sent, so its Pods are made meanwhile.
	sent := newObjectChange(q.Plan.Before, q.Plan.After)
	changes := slice.Map(names, func(_ int, name string) *templateChange { return p.read(sent, name, edited) })
	observed := q.startObserving(ctx, p, changes[0])
	p.addAllPods(ctx, changes)
	dryRun, err := q.dryRun()
	if err != nil {
		return nil, err
	}
	if dryRun.Before != sent.before || dryRun.Stored != sent.after {
		p.reread(ctx, changes, newObjectChange(dryRun.Before, dryRun.Stored))
	}

	result := &Result{Template: names[0], Unknown: unknown}
	for i, tc := range changes {
		tc.shown = i == 0
		answer, warnings, err := p.place(ctx, tc, q.Limit)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			result.show(ctx, answer, dryRun)
		}
		result.Loss.add(answer.loss)
		result.Warnings = append(result.Warnings, ofTemplate(warnings, tc.name, len(names))...)
	}
	if unknown != nil {
		result.Warnings = append(result.Warnings, p.whyUnknown(q.Plan.Before)...)
	}
	if result.Observed, err = observed(); result.Summary.IsZero() && !edited {
		result.Summary = quoteCluster(result.Observed)
	}
	if len(names) > 1 && !result.Summary.IsZero() {
		result.Summary = i18n.T("Template %s: %s", names[0], result.Summary)
	}
	if at := slices.IndexFunc(result.Warnings, func(w problem.Warning) bool { return w.Code == problem.PlacementUnknown }); at >= 0 && result.Summary.IsZero() {
		result.Summary = result.Warnings[at].Msg
	}
	return result, cmp.Or(err, ctx.Err())
}

// addAllPods leaves some changes without Pods if ctx ends.
func (p *previewer) addAllPods(ctx context.Context, changes []*templateChange) {
	async.Map(changes, dryRunsAtOnce, func(tc *templateChange) *templateChange {
		if ctx.Err() != nil {
			return tc
		}
		return p.addPods(ctx, tc)
	})
}

// reread replaces the changes that the cluster would store otherwise than they were sent.
func (p *previewer) reread(ctx context.Context, changes []*templateChange, stored *objectChange) {
	var altered []*templateChange
	for i, tc := range changes {
		if again := p.read(stored, tc.name, tc.edited); !tc.holdsFor(again) {
			changes[i], altered = again, append(altered, again)
		}
	}
	p.addAllPods(ctx, altered)
}

// templates names the pod templates that a preview is about, the one to place first.
func (q *Question) templates() ([]string, error) {
	object, asked := q.Plan.After, q.Template
	if err := patch.Readable(object); err != nil {
		return nil, err
	}
	all := asked == patch.AllTemplates || len(object.Templates) == 1
	var names []string
	if asked != "" && asked != patch.AllTemplates {
		if names = append(names, asked); object.Template(asked) == nil {
			return nil, problem.New(problem.NotFound, "there is no pod template named %q; this object has %s", asked, strings.Join(object.TemplateNames(), ", "))
		}
	}
	for _, scope := range q.Plan.Touched {
		if all = all || scope.Template == ""; scope.Template != "" {
			names = append(names, scope.Template)
		}
	}
	if all {
		names = append(names, object.TemplateNames()...)
	}
	switch {
	case len(object.Templates) == 0:
		return nil, problem.New(problem.Unsupported, "this %s has no pod template to place", object.Kind.Kind)
	case len(names) == 0:
		return nil, problem.New(problem.Ambiguous, "this object has several pod templates; name one with template: %s", strings.Join(object.TemplateNames(), ", "))
	}
	return slice.Unique(names), nil
}

func ofTemplate(warnings []problem.Warning, name string, templates int) []problem.Warning {
	for i := range warnings {
		if templates > 1 {
			warnings[i].Msg = i18n.T("Template %s: %s", name, warnings[i].Msg)
		}
	}
	return warnings
}

// startObserving asks for events only where something is amiss, and not for each keystroke of a draft.
func (q *Question) startObserving(ctx context.Context, p *previewer, tc *templateChange) func() ([]Observation, error) {
	amiss := slices.ContainsFunc(tc.own, (*state.Pod).Pending) || len(tc.own) < max(tc.Before.Replicas, 1) || tc.rolling
	if problem.Is(p.unknown, problem.Forbidden) {
		amiss = !tc.object.progress.Done
	}
	if !amiss || tc.unreadable != nil || q.Quick && tc.edited {
		return func() ([]Observation, error) { return nil, nil }
	}
	return async.Start(func() ([]Observation, error) {
		pods := tc.own
		if problem.Is(p.unknown, problem.Forbidden) {
			pods = tc.Pods(p.source.Unscheduled(ctx, tc.Namespace))
		}
		return observations(ctx, p.source, tc.object.before, &tc.Workload, pods), nil
	})
}

func (r *Result) show(ctx context.Context, answer Preview, dryRun DryRun) {
	if r.Preview = answer; r.After != nil && !dryRun.Skipped.IsZero() {
		r.After.Unchecked = append(r.After.Unchecked, dryRun.Skipped)
	}
	r.vetFixes(ctx, dryRun)
}
