package editor

import (
	"context"
	"log/slog"

	"berth/internal/k8s"
	"berth/internal/patch"
	"berth/internal/problem"
)

// audit records a write, refused ones too. The history on the object can be forged; this cannot.
func (e *Editor) audit(ctx context.Context, caller k8s.Caller, target Target, w *write, result *Result, err error) {
	attrs := []slog.Attr{
		slog.String("user", caller.Name()), slog.Any("groups", caller.Groups),
		slog.String("cluster", target.Cluster), slog.String("group", target.Group), slog.String("kind", target.Kind),
		slog.String("ns", target.Namespace), slog.String("name", target.Name),
	}
	var changes []patch.Change
	if w.plan != nil {
		changes = w.plan.Changes
		attrs = append(attrs, slog.String("summary", w.plan.Summary))
	}
	if w.options.Batch != "" {
		attrs = append(attrs, slog.String("batch", w.options.Batch))
	}
	if w.options.Reason != "" {
		attrs = append(attrs, slog.String("why", w.options.Reason))
	}
	outcome := "unchanged"
	switch {
	case err != nil:
		reason := problem.From(err).Reason
		outcome = "refused"
		if w.sent && reason == problem.ClusterUnavailable {
			outcome = "unknown"
		}
		attrs = append(attrs, slog.String("reason", string(reason)), slog.String("error", err.Error()))
	case result.Changed:
		outcome, changes = "changed", result.Changes
		attrs = append(attrs, slog.String("resourceVersion", result.ResourceVersion))
	}
	attrs = append(attrs, slog.String("outcome", outcome))
	if e.Count != nil {
		e.Count(outcome)
	}
	before, after := map[string]any{}, map[string]any{}
	for _, change := range changes {
		before[change.Path], after[change.Path] = change.Before, change.After
	}
	e.Audit.LogAttrs(ctx, slog.LevelInfo, "audit", append(attrs, slog.Any("before", before), slog.Any("after", after))...)
}
