package k8s

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
)

// A Sink keeps its own index of a collection. Its methods are called one at a time, and it owns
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

// A feed hands the objects of a list or a watch to a Sink, in the type that it takes.
type feed struct {
	// typed asks for built-in API types, which travel as protobuf.
	typed          bool
	begin, synced  func()
	upsert, delete func(obj any) error
}

func newFeed[From, To any](typed bool, sink Sink[To], convert func(From) (To, error)) feed {
	into := func(take func(To)) func(any) error {
		return func(obj any) error {
			from, ok := obj.(From)
			if !ok {
				return fmt.Errorf("the cluster sent a %T in place of a %T", obj, from)
			}
			to, err := convert(from)
			if err == nil {
				take(to)
			}
			return err
		}
	}
	return feed{typed: typed, begin: sink.BeginRelist, synced: sink.Synced, upsert: into(sink.Upsert), delete: into(sink.Delete)}
}

func feedOf[T any, P Versioned[T]](sink Sink[P]) feed {
	asItIs := func(obj P) (P, error) { return obj, nil }
	switch example := any(P(new(T))).(type) {
	case *unstructured.Unstructured:
		return newFeed(false, sink, asItIs)
	case runtime.Object:
		if _, _, err := scheme.Scheme.ObjectKinds(example); err == nil {
			return newFeed(true, sink, asItIs)
		}
	}
	return newFeed(false, sink, func(raw *unstructured.Unstructured) (P, error) {
		obj := P(new(T))
		return obj, runtime.DefaultUnstructuredConverter.FromUnstructured(raw.Object, obj)
	})
}

func objectFeed(sink Sink[*Object]) feed { return newFeed(false, sink, newTrimmedObject) }
