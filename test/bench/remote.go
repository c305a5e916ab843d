package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"

	"berth/test/sandbox"
)

const remoteRoundTrip = 50 * time.Millisecond

// serveThroughProxy starts a Berth that reaches the cluster through a proxy, and connects to it.
func (b *bench) serveThroughProxy(c *sandbox.Cluster, roundTrip time.Duration) (*proxy, *server, *client, error) {
	p, err := b.proxy(c, roundTrip)
	if err != nil {
		return nil, nil, nil, err
	}
	berth, err := b.serve(p.kubeconfig)
	if err != nil {
		return nil, nil, nil, err
	}
	through, err := b.dial(berth.endpoint)
	return p, berth, through, err
}

func fiveEditsRemote(b *bench) ([]result, error) {
	near, err := b.twins()
	if err != nil {
		return nil, err
	}
	if _, err := near.fillHistory(b.ctx, near.editFive); err != nil {
		return nil, err
	}
	t := *near
	if _, _, t.berth, err = b.serveThroughProxy(t.behind, remoteRoundTrip); err != nil {
		return nil, err
	}
	apart, err := b.proxy(t.apart, remoteRoundTrip)
	if err != nil {
		return nil, err
	}
	if t.raw, err = b.dial(apart.endpoint); err != nil {
		return nil, err
	}
	took, err := b.interleave(7, mean(5, t.editFive), mean(1, t.getAndPatchFive))
	if err != nil {
		return nil, err
	}
	return []result{faster("remote: five edits", took[0], took[1], 8)}, nil
}

func previewsRemote(b *bench) ([]result, error) {
	e, err := b.medium()
	if err != nil {
		return nil, err
	}
	p, berth, through, err := b.serveThroughProxy(e.cluster, remoteRoundTrip)
	if err != nil {
		return nil, err
	}
	defer berth.stop()
	if err := b.awaitPlacement(berth, e); err != nil {
		return nil, err
	}
	hard, planned := e.constrained(), e.deployments[:min(namespaces, len(e.deployments))]
	var results []result
	for _, r := range []struct {
		work  string
		calls int
		// limit is negative where there is no target.
		limit float64
		do    func(call int) error
	}{
		{"a quick preview", 9, 0, func(call int) error { return e.tolerate(through, hard[0], fmt.Sprint("quick-", call), "?quick=true") }},
		{"a full preview", 9, 2, func(call int) error { return e.tolerate(through, hard[0], fmt.Sprint("full-", call), "") }},
		{"the first full preview in a namespace", 9, -1, func(call int) error { return e.ask(through, hard[(1+call)%len(hard)], "") }},
		{fmt.Sprintf("a plan of %d workloads in as many namespaces", len(planned)), 1, 20, func(int) error { return plan(through, planned) }},
	} {
		chain, took, err := p.medianChain(r.calls, r.do)
		if err != nil {
			return results, fmt.Errorf("%s: %w", r.work, err)
		}
		trips := atMost("remote: "+r.work+", round trips", float64(len(chain)), r.limit, "")
		if trips.berth += " in " + brief(took); r.limit < 0 {
			trips = trips.untargeted()
		}
		results = append(results, explain(trips, chain))
	}
	return results, nil
}

// medianChain makes several calls, and gives the median of their round trips and of their times.
func (p *proxy) medianChain(calls int, do func(call int) error) ([]request, time.Duration, error) {
	chains, times := make([][]request, calls), make([]time.Duration, calls)
	for i := range calls {
		began := time.Now()
		requests, err := p.during(func() error { return do(i) })
		if err != nil {
			return nil, 0, err
		}
		chains[i], times[i] = longestChain(requests), time.Since(began)
	}
	slices.SortFunc(chains, func(a, b []request) int { return cmp.Compare(len(a), len(b)) })
	return chains[calls/2], percentile(times, 50), nil
}

func plan(through *client, deployments []*appsv1.Deployment) error {
	targets := make([]string, len(deployments))
	for i, d := range deployments {
		targets[i] = target(d)
	}
	body, err := through.post("/k8s/bulk/plan", `{"targets":[`+strings.Join(targets, ",")+`],`+tolerateDrain+`}`)
	return allAre(len(deployments), "change", body, err)
}
