package rename

import (
	"context"
	"errors"

	coordinationv1 "k8s.io/api/coordination/v1"

	"berth/internal/k8s"
	"berth/internal/problem"
)

var leases = coordinationv1.SchemeGroupVersion.WithResource("leases")

var (
	errLockLost = problem.New(problem.ClusterUnavailable, "Berth could not renew its lock on the control plane.")
	errShutDown = problem.New(problem.ClusterUnavailable, "Berth is stopping, or the cluster's context has changed.")
	errBusy     = problem.New(problem.Conflict, "a rename is running in this control plane; wait for it to finish")
)

// exclusively calls work while this replica alone holds the control plane's lock. Work's context ends
// if the lock is lost or Berth stops, but not with ctx.
func (r *Renamer) exclusively(ctx context.Context, work func(context.Context) (*Rename, error)) (*Rename, error) {
	held, release, err := r.lock.AcquireStrictly(ctx)
	if errors.Is(err, k8s.ErrLeaseHeld) {
		return nil, errBusy
	} else if err != nil {
		return nil, r.cluster.Explain(r.caller, err)
	}
	defer release()
	ctx, stop := context.WithCancelCause(context.WithoutCancel(ctx))
	defer stop(nil)
	defer context.AfterFunc(held, func() { stop(errLockLost) })()
	defer context.AfterFunc(r.cluster.Context(), func() { stop(errShutDown) })()
	rename, err := work(ctx)
	return rename, r.cluster.Explain(r.caller, err)
}
