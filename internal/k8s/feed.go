package k8s

import (
	"context"
	"fmt"
	"net/url"

	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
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

func (s Collection) request(accept string, query url.Values) request {
	if s.LabelSelector != "" {
		query.Set("labelSelector", s.LabelSelector)
	}
	if s.FieldSelector != "" {
		query.Set("fieldSelector", s.FieldSelector)
	}
	return request{path: collectionPath(s.Resource, s.Namespace), query: query, accept: accept}
}

// A Sink keeps its own index of a collection. Its methods are called from one goroutine, and it owns
// the objects that it is given.
type Sink[P any] interface {
	// BeginRelist comes before each attempt to list. An attempt that fails is followed by another.
	BeginRelist()
	Upsert(P)
	Delete(P)
	// Synced ends a list: whatever was not upserted since BeginRelist no longer exists.
	Synced()
}

// Versioned is a pointer to an API type such as corev1.Pod, or to unstructured.Unstructured.
type Versioned[T any] interface {
	*T
	GetResourceVersion() string
}

// A feed decodes objects and hands them to a Sink.
type feed struct {
	accept        string
	begin, synced func()
	// deliver gives the object's resource version.
	deliver func(it item, deleted bool) (string, error)
}

// An item is one encoded object. Its bytes are valid only until the next is read.
type item struct {
	data     []byte
	protobuf bool
}

func newFeed[P any](accept string, sink Sink[P], decode func(item) (P, string, error)) feed {
	return feed{accept: accept, begin: sink.BeginRelist, synced: sink.Synced, deliver: func(it item, deleted bool) (string, error) {
		obj, version, err := decode(it)
		switch {
		case err != nil:
			return "", fmt.Errorf("decode an object: %w", err)
		case deleted:
			sink.Delete(obj)
		default:
			sink.Upsert(obj)
		}
		return version, nil
	}}
}

// typedFeed asks for protobuf where the type can read it.
func typedFeed[T any, P Versioned[T]](sink Sink[P]) feed {
	accept := jsonType
	if _, ok := any(P(nil)).(protoMessage); ok {
		accept = protobufType + "," + jsonType
	}
	return newFeed(accept, sink, func(it item) (P, string, error) {
		obj := P(new(T))
		err := it.decode(obj)
		return obj, obj.GetResourceVersion(), err
	})
}

func (it item) decode(into any) error {
	if message, ok := into.(protoMessage); ok && it.protobuf {
		return message.Unmarshal(it.data)
	}
	// Unstructured's own decoder insists on a kind, which the items of a list may lack.
	if loose, ok := into.(interface{ SetUnstructuredContent(map[string]any) }); ok {
		var content map[string]any
		err := utiljson.Unmarshal(it.data, &content)
		loose.SetUnstructuredContent(content)
		return err
	}
	return utiljson.Unmarshal(it.data, into)
}

func objectFeed(resource Resource, sink Sink[*Object]) feed {
	return newFeed(jsonType, sink, func(it item) (*Object, string, error) {
		obj, err := newTrimmedObject(it.data, resource)
		if err != nil {
			return nil, "", err
		}
		return obj, obj.ResourceVersion, nil
	})
}

// StartWatch keeps a sink up to date with a collection, as the kubeconfig, until the Cluster ends.
// It returns at once. Built-in types travel as protobuf.
func StartWatch[T any, P Versioned[T]](c *Cluster, source Collection, sink Sink[P]) *Watch {
	w := newWatch(c, source, typedFeed(sink))
	w.start()
	return w
}

// List reads a collection once, as the caller, a page at a time.
func List[T any, P Versioned[T]](ctx context.Context, c *Cluster, caller Caller, source Collection, each func(P)) error {
	return c.listAs(ctx, caller, source, typedFeed(eachSink[P](each)))
}

// ListObjects is List for trimmed objects, as a Cache would hold them.
func (c *Cluster) ListObjects(ctx context.Context, caller Caller, resource Resource, namespace string, each func(*Object)) error {
	return c.listAs(ctx, caller, resource.In(namespace), objectFeed(resource, eachSink[*Object](each)))
}

type eachSink[P any] func(P)

func (eachSink[P]) BeginRelist()      {}
func (each eachSink[P]) Upsert(obj P) { each(obj) }
func (eachSink[P]) Delete(P)          {}
func (eachSink[P]) Synced()           {}
