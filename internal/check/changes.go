package check

import (
	"context"
	"maps"
	"runtime"
	"slices"

	"github.com/duke-git/lancet/v2/slice"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"berth/internal/apply"
	"berth/internal/async"
	"berth/internal/kinds"
	"berth/internal/preview"
	"berth/internal/scheduling/state"
	"berth/internal/source"
)

// A change is a workload before and after the manifests, and the manifest that changes it: its own, or its autoscaler's.
type change struct {
	preview.Change
	entry *entry
	// rescaled is true if its autoscaler gets another range.
	rescaled bool
}

// lay puts the manifests over the cluster.
func (q *inquiry) lay(ctx context.Context) {
	q.overlay = &source.Overlay{Source: q.source, Workloads: map[state.Ref]*kinds.Object{}}
	for _, e := range q.supporting {
		q.overlay.Apply(e.collection, e.supporting)
	}
	// A Pod that exists cannot change.
	entries := slices.DeleteFunc(slices.Clone(q.workloads), func(e *entry) bool { return e.Kind == "Pod" && q.before.HasPod(e.ref.Namespace, e.ref.Name) })
	namespaces := slice.Unique(slice.Map(slices.Concat(entries, q.supporting), func(_ int, e *entry) string { return e.ref.Namespace }))
	namespaces = slices.DeleteFunc(namespaces, func(name string) bool { return name == "" })
	was, ranges := replicaRanges(ctx, q.source, namespaces), replicaRanges(ctx, q.overlay, namespaces)

	q.changes = async.Map(entries, runtime.GOMAXPROCS(0), func(e *entry) *change { return q.merge(e, ranges[e.ref]) })
	q.byRef = slice.KeyBy(q.changes, func(c *change) state.Ref { return c.entry.ref })
	for _, e := range q.supporting {
		hpa, is := e.supporting.(*autoscalingv1.HorizontalPodAutoscaler)
		if !is || was[targetOf(hpa)] == ranges[targetOf(hpa)] {
			continue
		}
		target := targetOf(hpa)
		if w, exists := q.listedByRef[target]; exists && q.byRef[target] == nil {
			before := w.Read(ctx)
			after := before.Clone()
			ranges[target].hold(after.Content)
			q.byRef[target] = &change{Change: preview.Change{Before: before, After: after}, entry: e}
			q.changes = append(q.changes, q.byRef[target])
		}
		if c := q.byRef[target]; c != nil {
			c.rescaled = true
		}
	}
	for ref, c := range q.byRef {
		q.overlay.Workloads[ref] = c.After
	}
	for _, c := range q.changes {
		inherit(ctx, q.source, c.Before, c.entry)
		inherit(ctx, q.overlay, c.After, c.entry)
	}
}

func (q *inquiry) merge(e *entry, replicas replicaRange) *change {
	c, live, content := &change{entry: e}, q.live[e.ref], e.content
	if live != nil && q.reduced {
		content = q.catalogue.Inspect(e.GroupVersionKind, content).Reduced()
	}
	merged := apply.Merge(content, live)
	replicas.hold(merged)
	if c.After = q.catalogue.Inspect(e.GroupVersionKind, merged); live == nil {
		return c
	}
	// A Job's template is fixed, so whoever applies another one makes the Job anew, as Helm does with a hook.
	if c.Before = q.catalogue.Inspect(e.GroupVersionKind, live); c.After.Kind.BuiltIn && c.After.Kind.Kind == "Job" && !samePods(c.Before, c.After) {
		merged = maps.Clone(merged)
		delete(merged, "status")
		c.Before, c.After = nil, q.catalogue.Inspect(e.GroupVersionKind, merged)
	}
	return c
}

func samePods(a, b *kinds.Object) bool {
	return slices.EqualFunc(a.Templates, b.Templates, func(x, y *kinds.Template) bool {
		one, _ := x.Pod() // both have been read before
		other, _ := y.Pod()
		return equality.Semantic.DeepEqual(one, other)
	})
}

func inherit(ctx context.Context, src source.Source, object *kinds.Object, e *entry) {
	if object == nil || object.ParentName() == "" {
		return
	}
	if parent := src.Workload(ctx, e.GroupVersion().WithKind(object.Kind.Inherits.Kind), object.Namespace(), object.ParentName()); parent != nil {
		object.WithParent(parent.Content)
	}
}
