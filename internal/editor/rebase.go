package editor

import (
	"context"

	"berth/internal/k8s"
	"berth/internal/patch"
)

// Rebase lays a draft over an object that is no older than the resource version after. It writes nothing.
func (e *Editor) Rebase(ctx context.Context, caller k8s.Caller, target Target, draft patch.Draft, after string) (*patch.Rebased, error) {
	view, err := e.Open(ctx, caller, target, after)
	if err != nil {
		return nil, err
	}
	rebased, err := patch.Rebase(view.Object(), draft)
	if err != nil || !rebased.Moved {
		return rebased, err
	}
	// The cache may be behind the replica that gave out the base, and a draft must not be moved back in time.
	if view.snapshot, err = view.subject.cluster.Get(ctx, caller, view.subject.ref); err != nil || view.Version() == rebased.ResourceVersion {
		return rebased, err
	}
	return patch.Rebase(view.Object(), draft)
}
