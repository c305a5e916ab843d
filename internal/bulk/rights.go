package bulk

import (
	"context"
	"sync"
	"time"

	"github.com/duke-git/lancet/v2/slice"

	"berth/internal/editor"
	"berth/internal/problem"
)

// reviewTimeout keeps a cluster that hangs from holding up the batches of the others.
const reviewTimeout = 3 * time.Second

// A right is a cluster's answer to whether the caller may do something.
type right int

const (
	denied right = iota
	// unknown is the answer of a cluster that is out of reach for now.
	unknown
	allowed
)

// A reviewer asks about one caller's rights for the length of one request.
type reviewer struct {
	*client
	silent sync.Map // the clusters that have not answered
}

func (r *reviewer) review(ctx context.Context, verb string, target editor.Target) right {
	// The second try is for a connection that was reset.
	for range 2 {
		if _, silent := r.silent.Load(target.Cluster); silent {
			return unknown
		}
		ctx, cancel := context.WithTimeout(ctx, reviewTimeout)
		may, err := r.editor.Can(ctx, r.caller, verb, target)
		timedOut := ctx.Err() != nil
		cancel()
		switch {
		case may:
			return allowed
		case problem.Is(err, problem.KindNotReady) || problem.Is(err, problem.TooManyRequests):
			return unknown
		case !problem.Is(err, problem.ClusterUnavailable):
			return denied
		case timedOut:
			r.silent.Store(target.Cluster, nil)
		}
	}
	r.silent.Store(target.Cluster, nil)
	return unknown
}

func (r *reviewer) reviewAll(ctx context.Context, verb string, targets []editor.Target) map[editor.Target]right {
	var mu sync.Mutex
	rights := make(map[editor.Target]right, len(targets))
	byCluster(ctx, slice.Unique(targets), func(t editor.Target) string { return t.Cluster }, func(target editor.Target) {
		answer := r.review(ctx, verb, target)
		mu.Lock()
		defer mu.Unlock()
		rights[target] = answer
	})
	return rights
}

// fewScopes is how many of one cluster's scopes are simply asked about.
const fewScopes = 32

// worthReviewing leaves out the scopes that the caller is known not to get, which the cluster's sweep remembers.
// Others' batches may cover thousands of namespaces, and a page lists them again and again.
func (r *reviewer) worthReviewing(ctx context.Context, scopes []editor.Target) []editor.Target {
	ctx, cancel := context.WithTimeout(ctx, reviewTimeout)
	defer cancel()
	var kept []editor.Target
	for _, ofCluster := range slice.GroupWith(slice.Unique(scopes), func(t editor.Target) string { return t.Cluster }) {
		if len(ofCluster) > fewScopes {
			ofCluster = r.editor.DropUnreadable(ctx, r.caller, ofCluster)
		}
		kept = append(kept, ofCluster...)
	}
	return kept
}

// rightsTo asks for each namespace. It asks by name only about the targets that the caller named, since
// a question for each target of everyone's batches would swamp the cluster.
func (r *reviewer) rightsTo(ctx context.Context, verb string, items []*item) []right {
	byScope := r.reviewAll(ctx, verb, slice.Map(items, func(_ int, it *item) editor.Target { return it.scope().Target }))
	byName := r.reviewAll(ctx, verb, slice.FilterMap(items, func(_ int, it *item) (editor.Target, bool) {
		return it.Apply.Target, byScope[it.scope().Target] == denied && r.named(it.NamedBy)
	}))
	return slice.Map(items, func(_ int, it *item) right { return max(byScope[it.scope().Target], byName[it.Apply.Target]) })
}

func (r *reviewer) named(namedBy string) bool { return namedBy == nameOf(r.caller) }

// visible keeps the items whose objects the caller may get. Whoever named a target also sees its row while
// its cluster is down, and if nothing was ever read of it.
func (r *reviewer) visible(ctx context.Context, items []*item) []*item {
	rights := r.rightsTo(ctx, "get", items)
	return slice.Filter(items, func(i int, it *item) bool {
		return rights[i] == allowed || r.named(it.NamedBy) && (rights[i] == unknown || it.UID == "")
	})
}
