package k8s

import (
	"context"
	"path"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
)

// A Collection is the objects to list or watch. An empty Namespace means all of them.
type Collection struct {
	Resource                     schema.GroupVersionResource
	Namespace                    string
	LabelSelector, FieldSelector string
}

// In is the collection of this kind's objects in a namespace, or in all for "".
func (r Resource) In(namespace string) Collection {
	return Collection{Resource: r.GroupVersionResource, Namespace: Ref{Resource: r, Namespace: namespace}.key().Namespace}
}

// Access is the right to list or watch the collection.
func (s Collection) Access(verb string) Access {
	return Access{Verb: verb, Group: s.Resource.Group, Resource: s.Resource.Resource, Namespace: s.Namespace}
}

// list gives one page: of built-in API types if typed, else unstructured.
func (s Collection) list(ctx context.Context, conn *connection, typed bool, options metav1.ListOptions) (runtime.Object, error) {
	options.LabelSelector, options.FieldSelector = s.LabelSelector, s.FieldSelector
	if typed {
		return s.typedRequest(conn, options).Do(ctx).Get()
	}
	return conn.dynamic.Resource(s.Resource).Namespace(s.Namespace).List(ctx, options)
}

func (s Collection) watch(ctx context.Context, conn *connection, typed bool, options metav1.ListOptions) (watch.Interface, error) {
	options.LabelSelector, options.FieldSelector, options.Watch = s.LabelSelector, s.FieldSelector, true
	if typed {
		return s.typedRequest(conn, options).Watch(ctx)
	}
	return conn.dynamic.Resource(s.Resource).Namespace(s.Namespace).Watch(ctx, options)
}

// typedRequest serves every built-in kind from the core group's client, whose scheme knows them all.
func (s Collection) typedRequest(conn *connection, options metav1.ListOptions) *rest.Request {
	root := "/apis"
	if s.Resource.Group == "" {
		root = "/api"
	}
	return conn.typed.CoreV1().RESTClient().Get().UseProtobufAsDefault().AbsPath(path.Join(root, s.Resource.Group, s.Resource.Version)).
		NamespaceIfScoped(s.Namespace, s.Namespace != "").Resource(s.Resource.Resource).VersionedParams(&options, scheme.ParameterCodec)
}
