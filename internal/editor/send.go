package editor

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/patch"
	"berth/internal/problem"
)

// send makes the one PATCH, after a dry run of it if the cluster might drop a field in silence.
func (w *write) send(ctx context.Context) (*Result, error) {
	annotations, warnings := w.annotations(w.plan.Changes)
	body := w.plan.Request(annotations)
	if w.sent = true; w.cluster.FromFiles() {
		w.stored = w.plan.After
		return newResult(w.plan, w.stored, append(warnings, problem.Warning{Code: problem.DryRunSkipped, Msg: noAPIServer()}))
	}
	var said []string
	var err error
	if w.options.DryRun || !w.plan.MayBeDropped.IsZero() {
		if said, err = w.patch(ctx, body, true); err != nil {
			return nil, err
		}
		if dropped := w.plan.Dropped(w.stored); len(dropped) > 0 && !w.plan.MayBeDropped.IsZero() {
			return nil, problem.InField(problem.NotStored, dropped[0], "this cluster would drop the value in silence, probably because %s", w.plan.MayBeDropped)
		}
	}
	if !w.options.DryRun {
		w.audit.sending(ctx, w.plan)
		// A caller who hangs up must not leave the outcome unknown to the audit log.
		if said, err = w.patch(context.WithoutCancel(ctx), body, false); err != nil {
			return nil, err
		}
		if len(warnings) == 0 && len(w.plan.Altered(w.stored)) > 0 {
			w.correctHistory(ctx)
		}
	}
	for _, words := range said {
		warnings = append(warnings, problem.Warning{Code: problem.ClusterWarning, Msg: i18n.Raw(words)})
	}
	return newResult(w.plan, w.stored, warnings)
}

func noAPIServer() i18n.Text {
	return i18n.T("the dry run of the edit is skipped, because the cluster is read from files and there is no API server")
}

func (w *write) patch(ctx context.Context, body []byte, dryRun bool) (warnings []string, err error) {
	reply, warnings, err := w.cluster.Patch(ctx, w.caller, w.ref, w.plan.Format().MediaType(), body, dryRun)
	if err != nil {
		return nil, w.explain(err)
	}
	w.stored = w.inspectContent(reply.Decoded)
	return warnings, nil
}

// correctHistory records what a webhook made of the edit; undo would take that for a later change.
// The edit stands either way, so if this fails, only its undo is lost.
func (w *write) correctHistory(ctx context.Context) {
	changes := patch.Diff(w.plan.Before, w.stored)
	annotations, _ := w.annotations(changes)
	if len(changes) == 0 {
		annotations[patch.HistoryAnnotation] = kinds.Path{"metadata", "annotations", patch.HistoryAnnotation}.Get(w.plan.Before.Content)
	}
	unchanged := &patch.Plan{Before: w.stored, After: w.stored}
	if reply, _, err := w.cluster.Patch(ctx, w.caller, w.ref, unchanged.Format().MediaType(), unchanged.Request(annotations), false); err == nil {
		w.stored = w.inspectContent(reply.Decoded)
	}
}

// explain adds what the catalogue knows to the cluster's refusal.
func (w *write) explain(err error) error {
	refusal, kind := problem.From(err), w.plan.Before.Kind
	switch {
	case apierrors.IsInvalid(err) && kind.BuiltIn && len(kind.Locks) > 0 && saysImmutable(err):
		lock := kind.Locks[0]
		return &problem.Error{Reason: problem.Immutable, Msg: i18n.FromData(lock.Msg)}
	case kind.Hint != "" && (refusal.Reason == problem.Invalid || refusal.Reason == problem.NotStored):
		return &problem.Error{Reason: refusal.Reason, Msg: i18n.T("%s %s", i18n.FromData(kind.Hint), refusal.Msg), Fields: refusal.Fields}
	}
	return err
}

// saysImmutable recognises the API server's refusals for Jobs and gated Pods. They have no code of their own.
func saysImmutable(err error) bool {
	words := err.Error()
	return strings.Contains(words, "field is immutable") || strings.Contains(words, "only additions") ||
		strings.Contains(words, "no additions/deletions") || strings.Contains(words, "may not change")
}

// annotations are the version stamp, and the history with this write in it.
func (w *write) annotations(changes []patch.Change) (map[string]any, []problem.Warning) {
	annotations := map[string]any{patch.VersionAnnotation: w.editor.Version}
	history := patch.SkimHistory(w.plan.Before)
	if history.Newer {
		return annotations, []problem.Warning{problem.Warn(problem.HistoryNotKept,
			"A later release of Berth wrote this object's history, so this edit is not added to it and cannot be undone.")}
	}
	text, fits := history.With(patch.Entry{
		ID:      cmp.Or(w.options.ID, strings.ToLower(rand.Text()[:12])),
		Time:    time.Now().UTC().Truncate(time.Second),
		User:    w.caller.Name(),
		Version: w.editor.Version,
		Summary: w.plan.Summary,
		Changes: changes,
		Reason:  w.options.Reason,
		Batch:   w.options.Batch,
		Undoes:  w.plan.Undoes,
	})
	if !fits {
		return annotations, []problem.Warning{problem.Warn(problem.HistoryNotKept, "This edit is too large for the history, so it cannot be undone.")}
	}
	annotations[patch.HistoryAnnotation] = text
	return annotations, nil
}
