package editor

import (
	"context"
	"log/slog"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
	"berth/internal/k8s"
	"berth/internal/patch"
	"berth/internal/problem"
)

// An auditor records one write, refused ones too. The history on the object can be forged; this cannot.
type auditor struct {
	*Editor
	caller    k8s.Caller
	target    Target
	options   Options
	requested bool
}

// sending records a write before it is first sent, since Berth may not live to see its end.
func (a *auditor) sending(ctx context.Context, plan *patch.Plan) {
	if !a.requested {
		a.requested = true
		a.log(ctx, "requested", plan, plan.Changes)
	}
}

// ended takes the plan of the last attempt, which may be nil, and whether that was sent.
func (a *auditor) ended(ctx context.Context, plan *patch.Plan, sent bool, result *Result, err error) {
	var changes []patch.Change
	if plan != nil {
		changes = plan.Changes
	}
	outcome, more := "unchanged", []slog.Attr(nil)
	switch {
	case err != nil:
		reason := problem.From(err).Reason
		outcome = "refused"
		if sent && reason == problem.ClusterUnavailable {
			outcome = "unknown"
		}
		more = append(more, slog.String("reason", string(reason)), slog.String("error", problem.From(err).Error()))
	case result.Changed:
		outcome, changes = "changed", result.Changes
		more = append(more, slog.String("resourceVersion", result.ResourceVersion))
	}
	if a.Count != nil {
		a.Count(outcome)
	}
	a.log(ctx, outcome, plan, changes, more...)
}

// deletion records the deletion of a stuck pod, or its refusal.
func (a *auditor) deletion(ctx context.Context, pod *corev1.Pod, err error) {
	outcome, more := "podDeleted", []slog.Attr{slog.String("pod", pod.Name), slog.String("podUID", string(pod.UID))}
	if err != nil {
		outcome, more = "podNotDeleted", append(more, slog.String("error", problem.From(err).Error()))
	}
	a.log(ctx, outcome, nil, nil, more...)
}

// nameAttr is for a name as the caller sent it, which a refused request has not had checked.
func nameAttr(key, name string) slog.Attr { return slog.String(key, i18n.Truncate(name, i18n.MaxName)) }

func (a *auditor) log(ctx context.Context, outcome string, plan *patch.Plan, changes []patch.Change, more ...slog.Attr) {
	attrs := []slog.Attr{
		a.caller.AuditAttr(),
		nameAttr("cluster", a.target.Cluster), nameAttr("group", a.target.Group), nameAttr("kind", a.target.Kind),
		nameAttr("ns", a.target.Namespace), nameAttr("name", a.target.Name),
	}
	if plan != nil {
		attrs = append(attrs, slog.String("summary", plan.Summary))
	}
	if a.options.Batch != "" {
		attrs = append(attrs, nameAttr("batch", a.options.Batch))
	}
	if a.options.Reason != "" {
		attrs = append(attrs, slog.String("why", a.options.Reason))
	}
	before, after := map[string]any{}, map[string]any{}
	for _, change := range changes {
		before[change.Path], after[change.Path] = change.Before, change.After
	}
	attrs = append(append(attrs, more...), slog.String("outcome", outcome), slog.Any("before", before), slog.Any("after", after))
	a.Audit.LogAttrs(ctx, slog.LevelInfo, "audit", attrs...)
}
