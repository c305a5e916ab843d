package k8s

import (
	"context"
	"fmt"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"
)

const (
	refreshEvery = 200 * time.Millisecond
	refreshBurst = 2
)

// A pacer limits how often one discovery document is fetched, without ever giving an old answer.
type pacer struct {
	waiting  singleflight.Group
	limiters *lru.Cache[string, *rate.Limiter]
}

func newPacer() *pacer {
	limiters, _ := lru.New[string, *rate.Limiter](maxCallers) // fails only for a size below 1
	return &pacer{limiters: limiters}
}

// paced answers from a request sent after the call began. Calls inside the limit share the next one.
func paced[T any](ctx context.Context, c *Cluster, caller Caller, document string, get func(context.Context, *connection) (T, error)) (T, error) {
	key := fmt.Sprint(caller.identity(), document)
	next := c.pacer.waiting.DoChan(key, func() (any, error) {
		limiter, ok := c.pacer.limiters.Get(key)
		if !ok {
			limiter = rate.NewLimiter(rate.Every(refreshEvery), refreshBurst)
			c.pacer.limiters.Add(key, limiter)
		}
		time.Sleep(limiter.Reserve().Delay())
		c.pacer.waiting.Forget(key)
		return call(context.WithoutCancel(ctx), c, caller, get)
	})
	select {
	case result := <-next:
		return result.Val.(T), result.Err
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	}
}
