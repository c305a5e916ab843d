package editor

import (
	"context"
	"fmt"
	"slices"

	"berth/internal/k8s"
	"berth/internal/kinds"
	"berth/internal/patch"
)

// EditOnce is Edit for one target of options.Batch. It changes nothing where the history holds
// that batch already, whatever the basis, so that a job can be sent again.
func (e *Editor) EditOnce(ctx context.Context, caller k8s.Caller, target Target, edits []patch.Edit, options Options) (*Result, error) {
	basis := options.Basis
	options.Basis = ""
	return e.write(ctx, caller, target, options, func(object *kinds.Object) (*patch.Plan, error) {
		if slices.ContainsFunc(patch.ReadHistory(object).Entries, ofBatch(options.Batch)) {
			return patch.Apply(object, nil)
		}
		return applyOnBasis(basis, object, edits)
	})
}

// UndoBatch reverts the edit that options.Batch made to a target. It changes nothing where none stands.
func (e *Editor) UndoBatch(ctx context.Context, caller k8s.Caller, target Target, options Options) (*Result, error) {
	return e.write(ctx, caller, target, options, func(object *kinds.Object) (*patch.Plan, error) {
		history := patch.ReadHistory(object)
		entry, stands := history.Latest(ofBatch(options.Batch))
		if !stands && !history.Newer {
			return patch.Apply(object, nil)
		}
		return patch.Undo(object, entry.ID)
	})
}

// RefuseBatchIfReadOnly is RefuseIfReadOnly for a whole job, which gets one audit line with no target.
func (e *Editor) RefuseBatchIfReadOnly(ctx context.Context, caller k8s.Caller, batch string) error {
	err := e.RefuseIfReadOnly()
	if err != nil {
		e.audit(ctx, caller, Target{}, &write{options: Options{Batch: fmt.Sprintf("%.128s", batch)}}, nil, err)
	}
	return err
}

// MayDestroy reports whether a write to an object of the target's kind can ever need confirmation.
func (e *Editor) MayDestroy(ctx context.Context, caller k8s.Caller, target Target) (bool, error) {
	s, err := e.locate(ctx, caller, target)
	if err != nil {
		return false, err
	}
	kind := e.Catalogue.Find(s.ref.GroupVersionKind())
	return kind != nil && (kind.Class != kinds.Workload || kind.Pods == kinds.PerNode), nil
}

func ofBatch(batch string) func(patch.Entry) bool {
	return func(entry patch.Entry) bool { return entry.Batch == batch }
}
