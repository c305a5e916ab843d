package rename

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"berth/internal/k8s"
	"berth/internal/karmada"
)

// The fields of a Cluster's spec that refer to its credentials.
const (
	secretRef             = "secretRef"
	impersonatorSecretRef = "impersonatorSecretRef"
)

var secrets = corev1.SchemeGroupVersion.WithResource("secrets")

// A credential is a Secret of the old Cluster.
type credential struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Copy is the name of its copy, if the old Cluster owns it and will take it along. One that it does not
	// own is shared instead: whoever made it may be rotating it.
	Copy string `json:"copy,omitempty"`
}

func (r *Renamer) secretsBeside(c credential) dynamic.ResourceInterface {
	return r.client.Resource(secrets).Namespace(c.Namespace)
}

// credentials finds the Secrets of a member, and names their copies as karmadactl would.
func (r *Renamer) credentials(ctx context.Context, old *karmada.Cluster, to string) (map[string]credential, error) {
	found := map[string]credential{}
	for field, copyName := range map[string]string{secretRef: to, impersonatorSecretRef: to + "-impersonator"} {
		ref, _, _ := unstructured.NestedStringMap(old.Raw.Object, "spec", field)
		c := credential{Namespace: ref["namespace"], Name: ref["name"]}
		if c.Name == "" {
			continue
		}
		secret, err := r.secretsBeside(c).Get(ctx, c.Name, metav1.GetOptions{})
		if ignoreNotFound(err) != nil {
			return nil, err
		}
		if err == nil && slices.ContainsFunc(secret.GetOwnerReferences(), func(owner metav1.OwnerReference) bool { return owner.UID == old.UID }) {
			c.Copy = copyName
		}
		found[field] = c
	}
	return found, nil
}

func (r *run) eachCopy(do func(credential) error) error {
	for _, c := range r.Secrets {
		if c.Copy == "" {
			continue
		}
		if err := do(c); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) copySecrets(ctx context.Context) error {
	return r.eachCopy(func(c credential) error {
		original, err := r.secretsBeside(c).Get(ctx, c.Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		_, err = r.secretsBeside(c).Create(ctx, twin(original, c.Copy), metav1.CreateOptions{FieldManager: k8s.FieldManager})
		if apierrors.IsAlreadyExists(err) {
			return nil
		}
		return err
	})
}

// ownSecretCopies ties the copies to the new Cluster, as the originals are to the old.
func (r *run) ownSecretCopies(ctx context.Context, owner *karmada.Cluster) error {
	return r.eachCopy(func(c credential) error {
		secret, err := r.secretsBeside(c).Get(ctx, c.Copy, metav1.GetOptions{})
		if err != nil {
			return err
		}
		_, err = change(ctx, r.secretsBeside(c), secret, func(secret *unstructured.Unstructured) {
			secret.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.Raw.GroupVersionKind())})
		})
		return err
	})
}

func (r *run) deleteSecretCopies(ctx context.Context) error {
	return r.eachCopy(func(c credential) error {
		return ignoreNotFound(r.secretsBeside(c).Delete(ctx, c.Copy, metav1.DeleteOptions{}))
	})
}

// twin returns a new object with the content, labels and annotations of another.
func twin(original *unstructured.Unstructured, name string) *unstructured.Unstructured {
	object := original.DeepCopy()
	delete(object.Object, "status")
	object.Object["metadata"] = map[string]any{"name": name}
	object.SetLabels(original.GetLabels())
	object.SetAnnotations(original.GetAnnotations())
	dropAnnotation(object, corev1.LastAppliedConfigAnnotation)
	return object
}
