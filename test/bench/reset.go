package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

const (
	resets = 3
	// previewEvery makes a run of previews outlast the second within which client-go takes a watch's end for a failure.
	previewEvery = 10 * time.Millisecond
	// resumeWithin ends the wait for watches that do not come back.
	resumeWithin = 30 * time.Second
)

// resetConnections previews on the medium cluster, and resets all of Berth's connections to it several times.
func resetConnections(b *bench) ([]result, error) {
	e, err := b.medium()
	if err != nil {
		return nil, err
	}
	p, berth, through, err := b.serveThroughProxy(e.cluster, 0)
	if err != nil {
		return nil, err
	}
	defer berth.stop()
	if err := b.awaitPlacement(berth, e); err != nil {
		return nil, err
	}
	stop := b.churn(e)
	usual, failed := b.previewUntilWatching(p, 0, through, e)
	watches := p.watches.Load()
	var after, slowest []time.Duration
	requests, _ := p.during(func() error {
		for range resets {
			p.reset()
			samples, failures := b.previewUntilWatching(p, watches, through, e)
			after, slowest, failed = append(after, samples...), append(slowest, slices.Max(samples)), failed+failures
		}
		return nil
	})
	lost := max(0, watches-p.watches.Load())
	lists := slices.DeleteFunc(requests, func(r request) bool { return !r.listsAll() })
	p95, worst := atMostTime("  p95 of the previews", percentile(after, 95), 50), atMostTime("  the slowest after a reset", percentile(slowest, 50), 250)
	p95.yardstick, worst.yardstick = brief(percentile(usual, 95)), brief(slices.Max(usual))
	return []result{
		explain(atMost(fmt.Sprintf("%d resets of every connection, %d nodes: lists", resets, e.nodes), float64(len(lists)), 0, ""), lists),
		p95, worst,
		atMost("  previews that failed", float64(failed), 0, ""),
		atMost(fmt.Sprintf("  watches lost, of %d", watches), float64(lost), 0, ""),
	}, cmp.Or(stop(), b.ctx.Err())
}

// previewUntilWatching times the usual number of previews, and more until so many watches are open.
func (b *bench) previewUntilWatching(p *proxy, watches int32, through *client, e *estate) (samples []time.Duration, failed int) {
	hard, ticks, deadline := e.constrained(), time.Tick(previewEvery), time.Now().Add(resumeWithin)
	for {
		began := time.Now()
		if e.ask(through, hard[len(samples)%len(hard)], "") != nil {
			failed++
		}
		samples = append(samples, time.Since(began))
		if len(samples) >= previewsTimed && p.watches.Load() >= watches || (<-ticks).After(deadline) || b.ctx.Err() != nil {
			return samples, failed
		}
	}
}
