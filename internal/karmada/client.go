package karmada

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"berth/internal/k8s"
	"berth/internal/problem"
)

const pageSize = 500

// A Client reads a control plane live, with whatever identity its dynamic client has.
type Client struct{ dynamic.Interface }

// Clusters lists the members.
func (c Client) Clusters(ctx context.Context) ([]*Cluster, error) {
	return list[Cluster](ctx, c.Resource(Clusters))
}

// Cluster reads one member.
func (c Client) Cluster(ctx context.Context, name string) (*Cluster, error) {
	raw, err := c.Resource(Clusters).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	return View[Cluster](raw)
}

// Bindings lists the bindings of one namespace, or for "" those of all namespaces and the cluster-scoped ones.
func (c Client) Bindings(ctx context.Context, namespace string) ([]*Binding, error) {
	return listScoped[Binding](ctx, c, ResourceBindings, ClusterResourceBindings, namespace)
}

func listScoped[T any, P viewOf[T]](ctx context.Context, c Client, namespaced, clusterScoped schema.GroupVersionResource, namespace string) ([]*T, error) {
	views, err := list[T, P](ctx, c.Resource(namespaced).Namespace(namespace))
	if err != nil || namespace != "" {
		return views, err
	}
	more, err := list[T, P](ctx, c.Resource(clusterScoped))
	return append(views, more...), err
}

// Works lists a member's Works.
func (c Client) Works(ctx context.Context, member string) ([]*Work, error) {
	return list[Work](ctx, c.Resource(Works).Namespace(ExecutionSpace(member)))
}

// List reads every object of a resource, a page at a time.
func List(ctx context.Context, resource dynamic.ResourceInterface) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	for options := (metav1.ListOptions{Limit: pageSize}); ; {
		page, err := resource.List(ctx, options)
		if err != nil {
			return nil, err
		}
		for i := range page.Items {
			objects = append(objects, &page.Items[i])
		}
		if options.Continue = page.GetContinue(); options.Continue == "" {
			return objects, nil
		}
	}
}

type viewOf[T any] interface {
	*T
	keep(raw *unstructured.Unstructured)
}

func (c *Cluster) keep(raw *unstructured.Unstructured) { c.Raw = raw }
func (b *Binding) keep(raw *unstructured.Unstructured) { b.Raw = raw }
func (w *Work) keep(raw *unstructured.Unstructured)    { w.Raw = raw }
func (p *Policy) keep(raw *unstructured.Unstructured)  { p.Raw = raw }

// View reads an object as a Cluster, a Binding, a Work or a Policy.
func View[T any, P viewOf[T]](raw *unstructured.Unstructured) (*T, error) {
	view := new(T)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(raw.Object, view); err != nil {
		return nil, fmt.Errorf("read %s: %w", ObjectOf(raw), err)
	}
	P(view).keep(raw)
	return view, nil
}

func list[T any, P viewOf[T]](ctx context.Context, resource dynamic.ResourceInterface) ([]*T, error) {
	objects, err := List(ctx, resource)
	if err != nil {
		return nil, err
	}
	views := make([]*T, len(objects))
	for i, raw := range objects {
		if views[i], err = View[T, P](raw); err != nil {
			return nil, err
		}
	}
	return views, nil
}

// Connect gives a client for a control plane that acts as the caller. Any other cluster is refused.
func Connect(ctx context.Context, cluster *k8s.Cluster, caller k8s.Caller) (Client, error) {
	if _, err := cluster.Resolve(ctx, caller, Clusters.Group, Clusters.Version, "Cluster"); problem.Is(err, problem.KindNotFound) {
		return Client{}, problem.New(problem.KindNotFound, "the cluster %q is not a Karmada control plane: it does not serve %s", cluster.Name(), Clusters.Group)
	} else if err != nil {
		return Client{}, err
	}
	client, err := cluster.Dynamic(ctx, caller)
	return Client{client}, err
}
