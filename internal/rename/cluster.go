package rename

import (
	"cmp"
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth/internal/i18n"
	"berth/internal/k8s"
	"berth/internal/karmada"
	"berth/internal/problem"
)

const (
	// renamingTaint keeps new templates off the new name while the old one exists.
	renamingTaint = "scheduling.berth/renaming"
	// successorAnnotation holds the UID of the old Cluster, and tells the new one from a stranger of the same name.
	successorAnnotation = "scheduling.berth/succeeds"
)

func (j *journal) isOld(c *karmada.Cluster) bool { return c.UID == j.OldUID }

func (j *journal) isNew(c *karmada.Cluster) bool {
	return c.Annotations[successorAnnotation] == string(j.OldUID)
}

// ours reads a Cluster, and refuses one that has only the name of the one that is meant.
func (r *run) ours(ctx context.Context, name string, is func(*karmada.Cluster) bool) (*karmada.Cluster, error) {
	cluster, err := r.client.Cluster(ctx, name)
	if err == nil && !is(cluster) {
		return nil, problem.New(problem.Conflict, "Somebody else has registered a member named %s during the rename.", name)
	}
	return cluster, err
}

func (r *run) old(ctx context.Context) (*karmada.Cluster, error) { return r.ours(ctx, r.From, r.isOld) }

func (r *run) changeNew(ctx context.Context, edit func(*unstructured.Unstructured)) error {
	cluster, err := r.ours(ctx, r.To, r.isNew)
	if err == nil {
		_, err = change(ctx, r.client.Resource(karmada.Clusters), cluster.Raw, edit)
	}
	return err
}

// createNew ends when the new Cluster is Ready. Karmada has then seen the fence too: the two changes
// reach it in order, on one watch.
func (r *run) createNew(ctx context.Context) error {
	old, err := r.old(ctx)
	if err != nil {
		return err
	}
	if err := r.fence(ctx, old); err != nil {
		return err
	}
	created, err := r.ours(ctx, r.To, r.isNew)
	if apierrors.IsNotFound(err) {
		if _, err := r.client.Resource(karmada.Clusters).Create(ctx, r.successor(old), metav1.CreateOptions{FieldManager: k8s.FieldManager}); err != nil {
			return err
		}
		created, err = r.ours(ctx, r.To, r.isNew)
	}
	if err != nil {
		return err
	}
	if err := r.ownSecretCopies(ctx, created); err != nil {
		return err
	}
	return r.awaitNew(ctx)
}

func (r *run) successor(old *karmada.Cluster) *unstructured.Unstructured {
	cluster := twin(old.Raw, r.To)
	dropAnnotation(cluster, receiptAnnotation)
	annotate(cluster, successorAnnotation, string(r.OldUID))
	for field, c := range r.Secrets {
		set(cluster, cmp.Or(c.Copy, c.Name), "spec", field, "name")
	}
	dropTaints(cluster, func(key string) bool { return karmada.IsHealthTaint(corev1.Taint{Key: key}) })
	taints, _, _ := unstructured.NestedSlice(cluster.Object, "spec", "taints")
	set(cluster, append(taints, map[string]any{"key": renamingTaint, "effect": string(corev1.TaintEffectNoSchedule)}), "spec", "taints")
	return cluster
}

func dropTaints(cluster *unstructured.Unstructured, unwanted func(key string) bool) {
	if taints, found, _ := unstructured.NestedSlice(cluster.Object, "spec", "taints"); found {
		set(cluster, slices.DeleteFunc(taints, func(taint any) bool {
			fields, _ := taint.(map[string]any)
			key, _ := fields["key"].(string)
			return unwanted(key)
		}), "spec", "taints")
	}
}

func (r *run) awaitNew(ctx context.Context) error {
	cluster, err := r.ours(ctx, r.To, r.isNew)
	if err == nil && (!cluster.Ready() || len(cluster.Status.APIEnablements) == 0) {
		return waiting{i18n.T("%s is not Ready.", r.To)}
	}
	return err
}

// copyLabels gives the new Cluster exactly the labels that the old one has now: policies and overrides
// select by what is there and by what is not.
func (r *run) copyLabels(ctx context.Context) error {
	old, err := r.old(ctx)
	if err != nil {
		return ignoreNotFound(err)
	}
	if !maps.Equal(r.Labels, old.Labels) {
		r.Labels = old.Labels
		if err := r.save(ctx); err != nil {
			return err
		}
	}
	copied := false
	if err := r.changeNew(ctx, func(cluster *unstructured.Unstructured) {
		if copied = !maps.Equal(cluster.GetLabels(), old.Labels); copied {
			cluster.SetLabels(old.Labels)
		}
	}); err != nil || !copied {
		return err
	}
	return waiting{i18n.T("Something keeps making the labels of %s differ from those of %s.", r.To, r.From)}
}
