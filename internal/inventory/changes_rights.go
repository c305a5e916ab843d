package inventory

import (
	"context"
	"maps"
	"slices"
	"time"

	"berth/internal/k8s"
)

// probeEvery is how often a stream may ask about a scope that its caller could not list before.
const probeEvery = 5 * time.Second

// review gives the scopes of the changes that the caller may list now, and reports whether a right has come or gone.
func (s *Stream) review(ctx context.Context, changed map[k8s.Ref]struct{}) (allowed map[scope]bool, rightsChanged bool, err error) {
	asked := map[scope]bool{}
	for ref := range changed {
		everywhere, here := scope{ref.Resource, ""}, scope{ref.Resource, ref.Namespace}
		switch {
		case len(s.namespaces) > 0 && !slices.Contains(s.namespaces, ref.Namespace):
		case s.listable[everywhere]:
			asked[everywhere] = true
		case s.listable[here] || s.cluster.Could(s.caller, here.access("list")):
			asked[here] = true
		case s.cluster.Could(s.caller, everywhere.access("list")):
			asked[everywhere] = true
		default:
			s.unlisted.add(here)
		}
	}
	if probe, due := s.unlisted.next(); due {
		asked[probe] = true
	}
	scopes, err := mayList(ctx, s.cluster, s.caller, slices.Collect(maps.Keys(asked)))
	allowed = setOf(scopes)
	for reviewed := range asked {
		rightsChanged = rightsChanged || allowed[reviewed] != s.listable[reviewed]
	}
	return allowed, rightsChanged, err
}

// A scopeQueue holds the scopes with changes that the caller could not list. It gives them out slowly, so that a
// new right is noticed, and yet other people's changes cost next to nothing, in however many namespaces.
type scopeQueue struct {
	order  []scope
	queued map[scope]bool
	taken  time.Time
}

func (q *scopeQueue) add(s scope) {
	if q.queued == nil {
		q.queued = map[scope]bool{}
	}
	if !q.queued[s] {
		q.order, q.queued[s] = append(q.order, s), true
	}
}

func (q *scopeQueue) next() (s scope, due bool) {
	if len(q.order) == 0 || time.Since(q.taken) < probeEvery {
		return s, false
	}
	s, q.order, q.taken = q.order[0], q.order[1:], time.Now()
	delete(q.queued, s)
	return s, true
}

func setOf(scopes []scope) map[scope]bool {
	set := make(map[scope]bool, len(scopes))
	for _, s := range scopes {
		set[s] = true
	}
	return set
}
