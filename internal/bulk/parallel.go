package bulk

import (
	"context"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"

	"github.com/duke-git/lancet/v2/slice"
	"golang.org/x/sync/errgroup"
)

// maxInFlight bounds the requests that one job has in flight on one cluster.
const maxInFlight = 16

// recovering makes an error of a panic, which in a goroutine of its own would end the process.
func recovering(work func()) func() error {
	return func() (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("%v\n%s", cause, debug.Stack())
			}
		}()
		work()
		return nil
	}
}

// waitFor raises such a panic again in the goroutine of the request or the job, which recovers from it.
func waitFor(group *errgroup.Group) {
	if err := group.Wait(); err != nil {
		panic(err)
	}
}

// inParallel visits each item, up to limit at a time.
func inParallel[T any](items []T, limit int, visit func(T)) {
	var group errgroup.Group
	group.SetLimit(limit)
	for _, item := range items {
		group.Go(recovering(func() { visit(item) }))
	}
	waitFor(&group)
}

// each visits the indexes, several at a time on each cluster, until ctx ends.
func each(ctx context.Context, rows []Row, indexes []int, visit func(int)) {
	byCluster(ctx, indexes, func(i int) string { return rows[i].Cluster }, visit)
}

func eachTask(ctx context.Context, tasks []*task, visit func(*task)) {
	byCluster(ctx, tasks, func(t *task) string { return t.row.Cluster }, visit)
}

func byCluster[T any](ctx context.Context, all []T, clusterOf func(T) string, visit func(T)) {
	byClusterUpTo(ctx, maxInFlight, all, clusterOf, visit)
}

func byClusterUpTo[T any](ctx context.Context, limit int, all []T, clusterOf func(T) string, visit func(T)) {
	clusters := slices.Collect(maps.Values(slice.GroupWith(all, clusterOf)))
	inParallel(clusters, len(clusters), func(items []T) {
		inParallel(items, limit, func(item T) {
			if ctx.Err() == nil {
				visit(item)
			}
		})
	})
}

func indexesOf[T any](all []T) []int {
	return slice.Map(all, func(i int, _ T) int { return i })
}
