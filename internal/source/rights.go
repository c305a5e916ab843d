package source

import (
	"context"

	"github.com/duke-git/lancet/v2/slice"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/async"
	"berth/internal/kinds"
	"berth/internal/problem"
	"berth/internal/scheduling/state"
)

// ReviewsAtOnce covers the namespaces of a full node in two round trips, and leaves room for other callers.
const ReviewsAtOnce = 64

// MayNotPlace refuses a caller who has neither right that shows where pods can run. Outside a namespace there is only one.
func MayNotPlace(namespace string) error {
	if namespace == "" {
		return problem.New(problem.Forbidden, "you may not list nodes")
	}
	return problem.New(problem.Forbidden, "you may not list nodes, nor get placements.scheduling.berth in the namespace %s", namespace)
}

// MayName reports whether the caller may list objects of that kind in that namespace.
func MayName(ctx context.Context, s Source, ref state.Ref) bool {
	return s.MayList(ctx, schema.GroupResource{Group: ref.Group, Resource: kinds.Plural(ref.Kind)}, ref.Namespace)
}

// ReviewNames gives MayName, having asked at once about the kinds and namespaces that are likely to come.
func ReviewNames(ctx context.Context, s Source, likely []state.Ref) func(state.Ref) bool {
	unnamed := func(_ int, ref state.Ref) state.Ref {
		ref.Name = ""
		return ref
	}
	scopes, allowed := slice.Unique(slice.Map(likely, unnamed)), map[state.Ref]bool{}
	for i, may := range async.Map(scopes, ReviewsAtOnce, func(scope state.Ref) bool { return MayName(ctx, s, scope) }) {
		allowed[scopes[i]] = may
	}
	return func(ref state.Ref) bool {
		may, asked := allowed[unnamed(0, ref)]
		return may || !asked && MayName(ctx, s, ref)
	}
}
