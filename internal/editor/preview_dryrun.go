package editor

import (
	"context"
	"sync"

	"berth/internal/i18n"
	"berth/internal/k8s"
	"berth/internal/kinds"
	"berth/internal/patch"
)

// A trial is the Result of a preview's edits, and why the cluster was not asked for it, if it was not.
type trial struct {
	*Result
	skipped i18n.Text
}

// startDryRun sends the edits while the rest of the preview is worked out.
func (p *preview) startDryRun(ctx context.Context, plan *patch.Plan, edits []patch.Edit) func() (trial, error) {
	unsent := func(why i18n.Text) (trial, error) {
		result, err := newResult(plan, plan.After, nil)
		return trial{result, why}, err
	}
	return inBackground(func() (trial, error) {
		if len(plan.Changes) == 0 || p.options.Quick {
			return unsent(i18n.Text{})
		}
		w := &write{subject: p.subject, editor: p.editor, options: Options{DryRun: true, Basis: p.options.Basis}}
		w.planner = func(object *kinds.Object) (*patch.Plan, error) { return patch.Apply(object, edits) }
		result, err := w.runFrom(ctx, p.whole, false)
		if k8s.LacksRight(err) {
			return unsent(i18n.T("the dry run of the edit is skipped, because you may not patch this object"))
		}
		return trial{Result: result}, err
	})
}

// inBackground starts work, and gives a function that waits for its outcome. A panic in the work
// comes out of that function, where the server recovers from it.
func inBackground[T any](work func() (T, error)) func() (T, error) {
	outcome := sync.OnceValues(work)
	go func() {
		defer func() { _ = recover() }()
		_, _ = outcome()
	}()
	return outcome
}
