package rename

import (
	"context"
	"reflect"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/retry"

	"berth/internal/k8s"
)

const parallelWrites = 8

// change applies edit to an object and stores the result, unless it is the same or the object is gone.
// After a conflict it starts again from the stored object.
func change(ctx context.Context, resource dynamic.ResourceInterface, object *unstructured.Unstructured, edit func(*unstructured.Unstructured)) (changed bool, err error) {
	name := object.GetName()
	err = retry.RetryOnConflict(retry.DefaultBackoff, func() (err error) {
		if object == nil {
			if object, err = resource.Get(ctx, name, metav1.GetOptions{}); err != nil {
				return err
			}
		}
		edited := object.DeepCopy()
		edit(edited)
		if changed = !reflect.DeepEqual(edited.Object, object.Object); changed {
			object = nil
			_, err = resource.Update(ctx, edited, metav1.UpdateOptions{FieldManager: k8s.FieldManager})
		}
		return err
	})
	return changed, ignoreNotFound(err)
}

// each calls do for every item, a few at a time, and returns the first error.
func each[T any](ctx context.Context, items []T, do func(context.Context, T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelWrites)
	for _, item := range items {
		group.Go(func() error { return do(ctx, item) })
	}
	return group.Wait()
}

func newObject(apiVersion, kind, name string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{"apiVersion": apiVersion, "kind": kind, "metadata": map[string]any{"name": name}}}
}

// unchangedSince makes a deletion fail if the object has been written or replaced since it was read.
func unchangedSince(object *unstructured.Unstructured) metav1.DeleteOptions {
	return metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: new(object.GetUID()), ResourceVersion: new(object.GetResourceVersion())}}
}

func set(object *unstructured.Unstructured, value any, path ...string) {
	_ = unstructured.SetNestedField(object.Object, value, path...) // fails only on a shape that the API server does not store
}

func annotate(object *unstructured.Unstructured, key, value string) {
	set(object, value, "metadata", "annotations", key)
}

func dropAnnotation(object *unstructured.Unstructured, key string) {
	unstructured.RemoveNestedField(object.Object, "metadata", "annotations", key)
}
