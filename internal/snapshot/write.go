package snapshot

import (
	"cmp"
	"context"
	"io"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"berth/internal/k8s"
	"berth/internal/offline"
)

// Write lists the objects from the API server, and holds a page of them at a time. After a failure, what it has written lacks its end.
func (s *Snapshot) Write(ctx context.Context, to io.Writer, format Format) error {
	out, needed, numbers := &encoder{to: to, format: format}, newNeeded(s.Catalogue), serialNumbers{}
	if err := out.addTyped(&s.header); err != nil {
		return err
	}
	for _, p := range s.parts {
		err := s.list(ctx, p, func(content map[string]any) error {
			object := &unstructured.Unstructured{Object: content}
			object.SetGroupVersionKind(p.GroupVersionKind())
			if !needed.keeps(object) {
				return nil
			}
			return out.add(reduce(s.Catalogue.Inspect(p.GroupVersionKind(), content), numbers))
		})
		if err != nil {
			return err
		}
	}
	if err := out.addTyped(&offline.EndType); err != nil {
		return err
	}
	return out.flush()
}

// list asks for nodes and pods, which are the bulk, as protobuf.
func (s *Snapshot) list(ctx context.Context, p part, each func(map[string]any) error) error {
	switch p.GroupKind() {
	case nodeKind:
		return listAs[corev1.Node](ctx, s, p, each)
	case podKind:
		return listAs[corev1.Pod](ctx, s, p, each)
	}
	return listAs[unstructured.Unstructured](ctx, s, p, each)
}

// listAs stops at the first failure of each.
func listAs[T any, P k8s.Versioned[T]](ctx context.Context, s *Snapshot, p part, each func(map[string]any) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var failure error
	err := k8s.List(ctx, s.Cluster, s.Caller, p.request, func(object P) {
		if failure != nil {
			return
		}
		if pod, isPod := any(object).(*corev1.Pod); isPod {
			pod.ManagedFields = nil // they take most of the time to convert
		}
		var content map[string]any
		if content, failure = runtime.DefaultUnstructuredConverter.ToUnstructured(object); failure == nil {
			failure = each(content)
		}
		if failure != nil {
			stop()
		}
	})
	return cmp.Or(failure, err)
}
