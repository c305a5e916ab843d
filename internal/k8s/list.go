package k8s

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"berth/internal/problem"
)

const pageSize = 500

// List reads a collection once, as the caller, a page at a time.
func List[T any, P Versioned[T]](ctx context.Context, c *Cluster, caller Caller, source Collection, each func(P)) error {
	return c.listAs(ctx, caller, source, feedOf(eachSink[P](each)))
}

// ListObjects is List for trimmed objects, as a Cache would hold them.
func (c *Cluster) ListObjects(ctx context.Context, caller Caller, source Collection, each func(*Object)) error {
	return c.listAs(ctx, caller, source, objectFeed(eachSink[*Object](each)))
}

type eachSink[P any] func(P)

func (eachSink[P]) BeginRelist()      {}
func (each eachSink[P]) Upsert(obj P) { each(obj) }
func (eachSink[P]) Delete(P)          {}
func (eachSink[P]) Synced()           {}

func (c *Cluster) listAs(ctx context.Context, caller Caller, source Collection, f feed) error {
	if source.Namespace != "" && !isSegment(source.Namespace) {
		return problem.New(problem.NotFound, "there is no namespace named %q", source.Namespace)
	}
	if err := c.admit(ctx, caller); err != nil {
		return err
	}
	_, err := c.list(ctx, caller, source, f, requestTimeout)
	return c.Explain(caller, err)
}

// list delivers a consistent snapshot, and gives its resource version. It holds one page at a time.
func (c *Cluster) list(ctx context.Context, caller Caller, source Collection, f feed, perPage time.Duration) (string, error) {
	for options := (metav1.ListOptions{Limit: pageSize}); ; {
		page, err := callWithin(ctx, c, caller, perPage, func(ctx context.Context, conn *connection) (metav1.ListInterface, error) {
			page, err := source.list(ctx, conn, f.typed, options)
			if err == nil {
				// Copies, because an item that the sink keeps would hold its whole page in memory.
				err = meta.EachListItemWithAlloc(page, func(obj runtime.Object) error { return f.upsert(obj) })
			}
			if err != nil {
				return nil, err
			}
			return meta.ListAccessor(page)
		})
		if err != nil {
			return "", err
		}
		if options.Continue = page.GetContinue(); options.Continue == "" {
			return page.GetResourceVersion(), nil
		}
	}
}
