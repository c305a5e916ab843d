package bulk

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/duke-git/lancet/v2/slice"
)

// maxInFlight bounds the requests that one job has in flight on one cluster.
const maxInFlight = 16

// A crew is a WaitGroup that hands a panic to whoever waits, so that it fails one request and not the process.
type crew struct {
	group    sync.WaitGroup
	panicked atomic.Pointer[string]
}

func (c *crew) Go(work func()) {
	c.group.Go(func() {
		defer func() {
			if cause := recover(); cause != nil {
				c.panicked.Store(new(fmt.Sprintf("%v\n%s", cause, debug.Stack())))
			}
		}()
		work()
	})
}

func (c *crew) Wait() {
	c.group.Wait()
	if cause := c.panicked.Load(); cause != nil {
		panic(*cause)
	}
}

// each visits the indexes, several at a time on each cluster, until ctx ends.
func each(ctx context.Context, rows []Row, indexes []int, visit func(int)) {
	byCluster(ctx, indexes, func(i int) string { return rows[i].Cluster }, visit)
}

func eachTask(ctx context.Context, tasks []*task, visit func(*task)) {
	byCluster(ctx, tasks, func(t *task) string { return t.row.Cluster }, visit)
}

func byCluster[T any](ctx context.Context, all []T, clusterOf func(T) string, visit func(T)) {
	var workers crew
	for _, ofCluster := range slice.GroupWith(all, clusterOf) {
		queue := make(chan T, len(ofCluster))
		for _, i := range ofCluster {
			queue <- i
		}
		close(queue)
		for range min(maxInFlight, len(ofCluster)) {
			workers.Go(func() {
				for i := range queue {
					if ctx.Err() == nil {
						visit(i)
					}
				}
			})
		}
	}
	workers.Wait()
}

func indexesOf[T any](all []T) []int {
	return slice.Map(all, func(i int, _ T) int { return i })
}
