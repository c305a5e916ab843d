package findings

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth/internal/i18n"
	"berth/internal/managers"
	"berth/internal/patch"
	"berth/internal/preview"
)

// both gives the fix that does what two do. The first may be empty.
func both(first, second preview.Fix) preview.Fix {
	return preview.Fix{
		Edits: slices.Concat(first.Edits, second.Edits), Summary: i18n.AndThen(first.Summary, second.Summary),
		DeleteStuckPods: first.DeleteStuckPods || second.DeleteStuckPods,
	}
}

// findFixes reads the workload again, and gives the finding's proven fixes with the message that goes with them.
func (r *row) findFixes(ctx context.Context) (fixes []preview.Fix, msg i18n.Text) {
	if ctx.Err() != nil {
		return nil, r.Msg
	}
	subjects, _ := r.workload.subjects(ctx) // the examination has told of what is unreadable
	at := slices.IndexFunc(subjects, func(s *subject) bool { return s.Template == r.template })
	if at < 0 {
		return nil, r.Msg
	} else if subjects[at].Snapshot == nil {
		return nil, i18n.AndThen(r.Msg, i18n.T("No fix is offered, because none can be simulated without the nodes."))
	}
	s := subjects[at]
	proven, msg := s.provenFixes(ctx, rules[r.order], r.Msg)
	if fixes = s.Vocabulary.RedactFixes(proven); len(fixes) == 0 && len(proven) > 0 {
		msg = i18n.AndThen(msg, i18n.T("An edit fixes it, but names a label or taint of nodes, so ask someone who may list those."))
	}
	return fixes, s.Vocabulary.Redact(msg)
}

// provenFixes takes the finding's message, and adds to it if there are none.
func (s *subject) provenFixes(ctx context.Context, own *rule, msg i18n.Text) (fixes []preview.Fix, _ i18n.Text) {
	if severity, _ := s.judge(ctx, own); severity == "" { // the cluster has moved on
		return nil, msg
	}
	candidates, otherwise := own.fixes(ctx, s, msg)
	if manager := s.revertingManager(); manager != nil && len(candidates) > 0 {
		candidates = slices.DeleteFunc(candidates, func(fix preview.Fix) bool { return len(fix.Edits) > 0 })
		otherwise = i18n.AndThen(msg, manager.Msg.Public())
	}
	for _, fix := range candidates {
		proven, obstacle := s.prove(ctx, own, &fix)
		if obstacle == nextRolloutStalls && !slices.ContainsFunc(fix.Edits, func(e patch.Edit) bool { return e.Section == "rollout" }) {
			fix = both(fix, s.OneDown(ctx))
			proven, _ = s.prove(ctx, own, &fix)
		}
		if proven {
			fixes = append(fixes, fix)
		} else if obstacle == rolloutStalls && !own.placement {
			otherwise = i18n.AndThen(msg, i18n.T("The edit that would fix it starts a rollout, which would stall."))
		}
	}
	if len(fixes) == 0 {
		return nil, otherwise
	}
	return fixes, msg
}

// revertingManager is the operator or control plane that would undo an edit at once, or nil.
func (s *subject) revertingManager() *managers.Manager {
	if m := managers.Of(&unstructured.Unstructured{Object: s.Object.Content}); m != nil && (m.Tool == managers.Controller || m.Tool == managers.Karmada) {
		return m
	}
	return nil
}

// prove examines the workload as a fix would leave it, and completes the fix. obstacle is the rule that the fix would make worse, if any.
func (s *subject) prove(ctx context.Context, own *rule, fix *preview.Fix) (proven bool, obstacle *rule) {
	present := s.With(fix)
	if present == nil {
		return false, nil
	}
	fixed := &subject{present, s.cluster}
	for _, r := range rules {
		if !r.placement || r == own {
			continue
		}
		if after, _ := fixed.judge(ctx, r); after == Error || after == Warning {
			if before, _ := s.judge(ctx, r); after.WorseThan(before) || own.placement && after == Error {
				return false, r
			}
		}
	}
	if severity, _ := fixed.judge(ctx, own); severity != "" {
		return false, nil
	}
	fix.Placeable = fixed.Wanted(ctx)
	if now := fixed.Now(ctx); now != nil {
		fix.Placeable = len(now.Simulation().Placed)
	}
	return true, nil
}
