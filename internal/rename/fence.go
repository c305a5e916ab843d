package rename

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth/internal/i18n"
	"berth/internal/karmada"
	"berth/internal/problem"
)

const workFinalizer = "karmada.io/execution-controller"

// fenceName is the Secret that must not exist.
func (j *journal) fenceName() string { return karmada.FencePrefix + string(j.OldUID) }

func (j *journal) fenced(c *karmada.Cluster) bool {
	return c.Spec.SecretRef != nil && c.Spec.SecretRef.Name == j.fenceName()
}

// fence leaves a Cluster unable to write to its member or delete from it: Karmada builds a client from
// the Cluster's Secret for every write.
func (r *run) fence(ctx context.Context, cluster *karmada.Cluster) error {
	if cluster.Spec.SyncMode != karmada.Push || cluster.Spec.SecretRef == nil {
		return problem.New(problem.Conflict, "%s is no longer a push-mode member, so it cannot be cut off.", cluster.Name)
	}
	namespace := cluster.Spec.SecretRef.Namespace
	if _, err := r.client.Resource(secrets).Namespace(namespace).Get(ctx, r.fenceName(), metav1.GetOptions{}); err == nil {
		return problem.New(problem.Conflict, "The Secret %s/%s must not exist: its absence is what cuts %s off.", namespace, r.fenceName(), cluster.Name)
	} else if ignoreNotFound(err) != nil {
		return err
	}
	_, err := change(ctx, r.client.Resource(karmada.Clusters), cluster.Raw, func(object *unstructured.Unstructured) {
		if object.GetUID() == cluster.UID {
			set(object, r.fenceName(), "spec", secretRef, "name")
		}
	})
	return err
}

// confirmFence puts the fence back if somebody has "repaired" the old Cluster meanwhile.
func (r *run) confirmFence(ctx context.Context) error {
	old, err := r.old(ctx)
	if err != nil {
		return ignoreNotFound(err)
	}
	if err := r.fence(ctx, old); err != nil || r.fenced(old) {
		return err
	}
	return waiting{i18n.T("Something keeps restoring the credentials of %s.", old.Name)}
}

// remove deletes a Cluster, and only in the very version that is seen to be fenced: deleting one that is
// not would delete the member's namespaces.
func (r *run) remove(ctx context.Context, name string, is func(*karmada.Cluster) bool) error {
	cluster, err := r.client.Cluster(ctx, name)
	if err != nil || !is(cluster) {
		return ignoreNotFound(err)
	}
	if err := r.fence(ctx, cluster); err != nil {
		return err
	}
	switch {
	case !r.fenced(cluster):
	case cluster.DeletionTimestamp == nil:
		err = r.client.Resource(karmada.Clusters).Delete(ctx, name, unchangedSince(cluster.Raw))
	default:
		err = r.releaseWorks(ctx, name)
	}
	if err != nil {
		return err
	}
	return waiting{i18n.T("Karmada has not removed %s.", name)}
}

// releaseWorks lets a fenced Cluster's Works go at once. They would otherwise wait out their retry
// back-off, and those that preserve their object would never finish.
func (r *run) releaseWorks(ctx context.Context, member string) error {
	works, err := r.client.Works(ctx, member)
	if err != nil {
		return err
	}
	return each(ctx, works, func(ctx context.Context, work *karmada.Work) error {
		if work.DeletionTimestamp == nil {
			return nil
		}
		_, err := change(ctx, r.client.Resource(karmada.Works).Namespace(work.Namespace), work.Raw, func(work *unstructured.Unstructured) {
			work.SetFinalizers(slices.DeleteFunc(work.GetFinalizers(), func(name string) bool { return name == workFinalizer }))
		})
		return err
	})
}
