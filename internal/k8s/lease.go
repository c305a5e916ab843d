package k8s

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/klog/v2"
)

const (
	// LeaseDuration is how long the Lease of a process that died still counts as held.
	LeaseDuration = 10 * time.Second
	// A holder that cannot renew gives up before another may take over.
	renewDeadline = 7 * time.Second
	renewEvery    = time.Second
)

// ErrLeaseHeld says that another process holds a Lease.
var ErrLeaseHeld = errors.New("the lease is held")

// A Lease is a lock between processes. Its object exists only while it is held, or after its holder has died.
type Lease struct {
	client coordinationclient.LeasesGetter
	meta   metav1.ObjectMeta
	holder string
}

// Lease names a lock that is taken with the caller's rights.
func (c *Cluster) Lease(caller Caller, namespace, name string) (*Lease, error) {
	client, err := clientFor(c, caller, coordinationclient.NewForConfigAndClient)
	return &Lease{client, metav1.ObjectMeta{Namespace: namespace, Name: name}, caller.Name()}, err
}

func (l *Lease) leases() coordinationclient.LeaseInterface { return l.client.Leases(l.meta.Namespace) }

// Held reports whether some process is renewing the lease.
func (l *Lease) Held(ctx context.Context) (bool, error) {
	lease, err := l.leases().Get(ctx, l.meta.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return false, nil
	}
	return err == nil && !expired(lease), err
}

func expired(lease *coordinationv1.Lease) bool {
	return lease.Spec.RenewTime == nil || time.Since(lease.Spec.RenewTime.Time) > LeaseDuration
}

// Acquire takes the lease without waiting for it, and renews it until release is called.
// The context that it gives ends if the lease is lost, and not with ctx.
func (l *Lease) Acquire(ctx context.Context) (held context.Context, release func(), err error) {
	return l.acquire(ctx, func(_ context.Context, found *coordinationv1.Lease) error {
		if !expired(found) {
			return ErrLeaseHeld
		}
		return nil
	})
}

// AcquireStrictly is Acquire with no trust in the holder's clock. It takes a lease that it finds only after
// it has seen it go unrenewed for LeaseDuration.
func (l *Lease) AcquireStrictly(ctx context.Context) (held context.Context, release func(), err error) {
	return l.acquire(ctx, func(ctx context.Context, found *coordinationv1.Lease) error {
		for seen := time.Now(); time.Since(seen) < LeaseDuration; {
			if err := Sleep(ctx, renewEvery/4); err != nil {
				return err
			}
			if now, err := l.leases().Get(ctx, l.meta.Name, metav1.GetOptions{}); err != nil {
				return err
			} else if now.ResourceVersion != found.ResourceVersion {
				return ErrLeaseHeld
			}
		}
		return nil
	})
}

// An abandonedCheck is nil for a lease whose holder is dead.
type abandonedCheck func(context.Context, *coordinationv1.Lease) error

func (l *Lease) acquire(ctx context.Context, abandoned abandonedCheck) (held context.Context, release func(), err error) {
	identity := l.holder + "_" + rand.Text()
	lease, err := l.create(ctx, identity, abandoned)
	if err != nil {
		return nil, nil, err
	}
	ctx = klog.NewContext(context.WithoutCancel(ctx), klog.Logger{}) // the elector logs each step
	electing, resign := context.WithCancel(ctx)
	leading, resigned := make(chan context.Context, 1), make(chan struct{})
	go leaderelection.RunOrDie(electing, leaderelection.LeaderElectionConfig{
		Lock: ownLock{
			&resourcelock.LeaseLock{LeaseMeta: l.meta, Client: l.client, LockConfig: resourcelock.ResourceLockConfig{Identity: identity}}, resign,
		},
		LeaseDuration: LeaseDuration, RenewDeadline: renewDeadline, RetryPeriod: renewEvery,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(held context.Context) { leading <- held },
			OnStoppedLeading: func() { close(resigned) },
			OnNewLeader: func(leader string) {
				if leader != identity {
					resign()
				}
			},
		},
	})
	release = func() {
		resign()
		<-resigned
		// One that cannot be deleted runs out by itself.
		_ = l.leases().Delete(ctx, l.meta.Name, metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(lease.UID))})
	}
	select {
	case held = <-leading:
		return held, release, nil
	case <-time.After(renewDeadline):
		release()
		return nil, nil, errors.New("the lease " + l.meta.Name + " cannot be renewed; check the right to get and update leases")
	}
}

// ownLock gives up a lease that has gone, which the elector would make again: another may have held it meanwhile.
type ownLock struct {
	resourcelock.Interface
	resign func()
}

func (o ownLock) Create(context.Context, resourcelock.LeaderElectionRecord) error {
	o.resign()
	return ErrLeaseHeld
}

// create goes before the elector, which keeps its errors to itself and waits out a lease that is long dead.
func (l *Lease) create(ctx context.Context, identity string, abandoned abandonedCheck) (*coordinationv1.Lease, error) {
	lease, err := l.leases().Get(ctx, l.meta.Name, metav1.GetOptions{})
	if err == nil {
		err = abandoned(ctx, lease)
	}
	if err == nil {
		err = l.leases().Delete(ctx, l.meta.Name, *metav1.NewRVDeletionPrecondition(lease.ResourceVersion))
	}
	if err == nil || apierrors.IsNotFound(err) {
		now := metav1.Now()
		lease, err = l.leases().Create(ctx, &coordinationv1.Lease{ObjectMeta: l.meta, Spec: resourcelock.LeaderElectionRecordToLeaseSpec(
			&resourcelock.LeaderElectionRecord{HolderIdentity: identity, LeaseDurationSeconds: int(LeaseDuration.Seconds()), AcquireTime: now, RenewTime: now},
		)}, metav1.CreateOptions{FieldManager: FieldManager})
	}
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
		return nil, ErrLeaseHeld
	}
	return lease, err
}
