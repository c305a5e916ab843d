package main

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"berth/test/sandbox"
)

// user is the named caller of every row. Berth impersonates it, so RBAC is on the measured path.
const user = "operator"

// A bench gives one group of rows its clusters, Berth processes and random numbers.
type bench struct {
	options
	ctx      context.Context
	random   *rand.Rand
	cleanups []func()
	// twins, large and medium are set up by the first row that asks for them.
	twins         func() (*twins, error)
	large, medium func() (*estate, error)
}

func newBench(ctx context.Context, o options) *bench {
	b := &bench{options: o, ctx: ctx, random: rand.New(rand.NewPCG(o.seed, 0))}
	b.twins = sync.OnceValues(b.startTwins)
	b.large = sync.OnceValues(func() (*estate, error) { return b.startEstate(b.size(5000), b.size(150_000), b.size(10_000)) })
	b.medium = sync.OnceValues(func() (*estate, error) { return b.startEstate(b.size(1000), b.size(10_000), b.size(1000)) })
	return b
}

func (b *bench) close() {
	for _, cleanup := range slices.Backward(b.cleanups) {
		cleanup()
	}
}

// size scales a full size.
func (b *bench) size(full int) int { return max(1, int(float64(full)*b.scale)) }

// cluster starts an empty cluster in which the user may do anything.
func (b *bench) cluster(options sandbox.Options) (*sandbox.Cluster, error) {
	c, err := sandbox.Start(options)
	if err != nil {
		return nil, err
	}
	b.cleanups = append(b.cleanups, c.Stop)
	_, err = c.Kubectl(b.ctx, "create", "clusterrolebinding", user, "--clusterrole=cluster-admin", "--user="+user)
	return c, err
}

// inParallel calls do for 0 to n-1, several at a time, and stops at the first error.
func (b *bench) inParallel(n, atOnce int, do func(i int) error) error {
	group, ctx := errgroup.WithContext(b.ctx)
	group.SetLimit(atOnce)
	for i := 0; i < n && ctx.Err() == nil; i++ {
		group.Go(func() error { return do(i) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return b.ctx.Err()
}

// A sampler does some work once and says how long a unit of it took.
type sampler func() (time.Duration, error)

// mean samples n calls in a row, so that work which a call leaves behind is charged to the next.
func mean(n int, do func() error) sampler {
	return func() (time.Duration, error) {
		start := time.Now()
		for range n {
			if err := do(); err != nil {
				return 0, err
			}
		}
		return time.Since(start) / time.Duration(n), nil
	}
}

// median times n calls one by one.
func median(n int, do func() error) (_ time.Duration, err error) {
	samples := make([]time.Duration, n)
	for i := 0; i < n && err == nil; i++ {
		samples[i], err = mean(1, do)()
	}
	return percentile(samples, 50), err
}

// interleave takes turns among the samplers, so that noise falls on all alike, and gives each one's median.
// The first round only warms up.
func (b *bench) interleave(rounds int, samplers ...sampler) ([]time.Duration, error) {
	samples := make([][]time.Duration, len(samplers))
	for range 1 + rounds {
		for i, sample := range samplers {
			took, err := sample()
			if err != nil || b.ctx.Err() != nil {
				return nil, cmp.Or(b.ctx.Err(), err)
			}
			samples[i] = append(samples[i], took)
		}
	}
	medians := make([]time.Duration, len(samplers))
	for i := range samples {
		medians[i] = percentile(samples[i][1:], 50)
	}
	return medians, nil
}

func percentile(samples []time.Duration, percent int) time.Duration {
	return slices.Sorted(slices.Values(samples))[(len(samples)-1)*percent/100]
}
