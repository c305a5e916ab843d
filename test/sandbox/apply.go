package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/dynamic"
)

// Apply creates or updates the objects of a YAML or JSON stream in order, by server-side apply as the
// manager "sandbox". It waits for each CustomResourceDefinition to be served, so its objects may follow it.
func (c *Cluster) Apply(ctx context.Context, manifests string) error {
	decoder := yaml.NewYAMLOrJSONDecoder(strings.NewReader(manifests), 4096)
	for {
		var fields map[string]any
		switch err := decoder.Decode(&fields); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("read a manifest: %w", err)
		case len(fields) == 0:
			continue
		}
		object := &unstructured.Unstructured{Object: fields}
		if err := c.apply(ctx, object); err != nil {
			return fmt.Errorf("apply %s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
}

func (c *Cluster) apply(ctx context.Context, object *unstructured.Unstructured) error {
	resource, err := c.Resource(object.GetAPIVersion(), object.GetKind(), cmp.Or(object.GetNamespace(), metav1.NamespaceDefault))
	if err != nil {
		return err
	}
	stored, err := resource.Apply(ctx, object.GetName(), object, metav1.ApplyOptions{FieldManager: "sandbox", Force: true})
	if err != nil || stored.GetKind() != "CustomResourceDefinition" {
		return err
	}
	return c.awaitServed(ctx, stored)
}

// Resource returns the administrator's client for a kind. The namespace is ignored if the kind has none.
func (c *Cluster) Resource(apiVersion, kind, namespace string) (dynamic.ResourceInterface, error) {
	served, err := c.Client.Discovery().ServerResourcesForGroupVersion(apiVersion)
	if err != nil {
		return nil, fmt.Errorf("discover %s: %w", apiVersion, err)
	}
	i := slices.IndexFunc(served.APIResources, func(r metav1.APIResource) bool { return r.Kind == kind && !strings.Contains(r.Name, "/") })
	if i < 0 {
		return nil, fmt.Errorf("%s has no kind %s", apiVersion, kind)
	}
	typeMeta := metav1.TypeMeta{APIVersion: apiVersion}
	resource := c.Dynamic.Resource(typeMeta.GroupVersionKind().GroupVersion().WithResource(served.APIResources[i].Name))
	if !served.APIResources[i].Namespaced {
		return resource, nil
	}
	return resource.Namespace(namespace), nil
}
