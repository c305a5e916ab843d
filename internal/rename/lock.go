package rename

import (
	"context"
	"fmt"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"berth/internal/k8s"
	"berth/internal/problem"
)

const (
	renewEvery = time.Second
	// A holder that cannot renew gives up before another replica may take over.
	giveUpAfter   = 8 * time.Second
	takeOverAfter = 10 * time.Second
	// clockSkew is how far the clocks of two replicas are trusted to agree.
	clockSkew = time.Minute
)

var leases = coordinationv1.SchemeGroupVersion.WithResource("leases")

func (r *Renamer) leases() dynamic.ResourceInterface {
	return r.client.Resource(leases).Namespace(recordNamespace)
}

// exclusively calls work while this replica alone holds the control plane's lock. Work's context ends
// if the lock is lost or Berth stops, but not with ctx.
func (r *Renamer) exclusively(ctx context.Context, work func(context.Context) (*Rename, error)) (*Rename, error) {
	lease, err := r.acquire(ctx)
	if err != nil {
		return nil, r.cluster.Explain(r.caller, err)
	}
	ctx = context.WithoutCancel(ctx)
	held, lose := context.WithCancelCause(ctx)
	defer context.AfterFunc(r.cluster.Context(), func() { lose(errShutDown) })()
	go r.renew(held, lease.GetUID(), func() { lose(errLockLost) })

	rename, err := work(held)
	lose(nil)
	// A lock that cannot be released runs out by itself.
	_ = r.leases().Delete(ctx, recordName, metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(lease.GetUID()))})
	return rename, r.cluster.Explain(r.caller, err)
}

var (
	errLockLost = problem.New(problem.ClusterUnavailable, "Berth could not renew its lock on the control plane.")
	errShutDown = problem.New(problem.ClusterUnavailable, "Berth is stopping, or the cluster's context has changed.")
	errBusy     = problem.New(problem.Conflict, "a rename is running in this control plane; wait for it to finish")
)

func (r *Renamer) acquire(ctx context.Context) (*unstructured.Unstructured, error) {
	if err := r.clearAbandonedLock(ctx); err != nil {
		return nil, err
	}
	lease := newObject("coordination.k8s.io/v1", "Lease", recordName)
	lease.Object["spec"] = map[string]any{
		"holderIdentity": r.caller.Name(), "leaseDurationSeconds": int64(takeOverAfter.Seconds()), "renewTime": microNow(),
	}
	lease, err := r.leases().Create(ctx, lease, metav1.CreateOptions{FieldManager: k8s.FieldManager})
	if apierrors.IsAlreadyExists(err) {
		return nil, errBusy
	}
	return lease, err
}

// clearAbandonedLock watches a lock that is there: either its holder renews it, or the holder is dead.
func (r *Renamer) clearAbandonedLock(ctx context.Context) error {
	first, err := r.leases().Get(ctx, recordName, metav1.GetOptions{})
	if err != nil {
		return ignoreNotFound(err)
	}
	for seen := time.Now(); time.Since(seen) < takeOverAfter && age(first) < takeOverAfter+clockSkew; {
		if err := k8s.Sleep(ctx, renewEvery/4); err != nil {
			return err
		}
		if lease, err := r.leases().Get(ctx, recordName, metav1.GetOptions{}); err != nil {
			return ignoreNotFound(err)
		} else if lease.GetResourceVersion() != first.GetResourceVersion() {
			return errBusy
		}
	}
	err = r.leases().Delete(ctx, recordName, unchangedSince(first))
	if apierrors.IsConflict(err) {
		return errBusy
	}
	return ignoreNotFound(err)
}

func (r *Renamer) renew(ctx context.Context, uid types.UID, lost func()) {
	watchdog := time.AfterFunc(giveUpAfter, lost)
	defer watchdog.Stop()
	for k8s.Sleep(ctx, renewEvery) == nil {
		sent := time.Now()
		// The UID makes the patch fail on a successor's lock.
		patch := fmt.Appendf(nil, `{"metadata": {"uid": %q}, "spec": {"renewTime": %q}}`, uid, microNow())
		_, err := r.leases().Patch(ctx, recordName, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: k8s.FieldManager})
		if err == nil {
			watchdog.Reset(giveUpAfter - time.Since(sent))
		} else if !transient(err) || apierrors.IsConflict(err) {
			lost()
		}
	}
}

// locked reports whether some replica seems to be at work. It informs, and guards nothing.
func (r *Renamer) locked(ctx context.Context) (bool, error) {
	lease, err := r.leases().Get(ctx, recordName, metav1.GetOptions{})
	if err != nil {
		return false, ignoreNotFound(err)
	}
	return age(lease) < takeOverAfter, nil
}

func microNow() string { return time.Now().UTC().Format(metav1.RFC3339Micro) }

func age(lease *unstructured.Unstructured) time.Duration {
	text, _, _ := unstructured.NestedString(lease.Object, "spec", "renewTime")
	renewed, _ := time.Parse(time.RFC3339, text) // without a time it is as old as can be
	return time.Since(renewed)
}
