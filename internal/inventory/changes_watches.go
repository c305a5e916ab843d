package inventory

import (
	"context"
	"slices"
	"time"

	"berth/internal/k8s"
	"berth/internal/problem"
	"berth/internal/source"
	"berth/internal/source/live"
)

const (
	// While a watch is missing, a stream asks for a resync after firstResync, and then ever more seldom.
	firstResync   = 3 * time.Second
	slowestResync = 30 * time.Second
	// discoverEvery is how often a stream looks for kinds that have come or gone.
	discoverEvery = time.Minute
)

// A watch is a cache, or the watch of nodes.
type watch interface{ Healthy() bool }

// coverage is what feeds a stream, as of its last reload.
type coverage struct {
	resources           []k8s.Resource
	watches             []watch
	complete            bool
	checked, discovered time.Time
	// resyncs counts those in a row that a missing watch has caused.
	resyncs int
}

// lost reports whether a change may have gone unsignalled. It asks the cluster nothing.
func (c *coverage) lost() bool {
	healthy := !slices.ContainsFunc(c.watches, func(w watch) bool { return !w.Healthy() })
	if healthy {
		c.resyncs = 0
	}
	if time.Since(c.checked) < min(firstResync<<min(c.resyncs, 4), slowestResync) {
		return false
	}
	if c.checked = time.Now(); !healthy {
		c.resyncs++
	}
	return !healthy || !c.complete
}

// kindsChanged looks on the minute, so that all streams share one discovery. A failure counts: the reload then reports it.
func (s *Stream) kindsChanged(ctx context.Context) bool {
	if s.coverage.discovered.After(time.Now().Truncate(discoverEvery)) {
		return false
	}
	s.coverage.discovered = time.Now()
	served, err := s.cluster.Served(ctx, s.caller)
	return err != nil || !slices.Equal(s.workloads.Resources(served), s.coverage.resources)
}

// reload finds what the caller may list, and starts the watches of that.
func (s *Stream) reload(ctx context.Context) error {
	v, err := s.workloads.view(ctx, s.cluster, s.caller, nil, s.namespaces)
	if v == nil || err != nil && !problem.Is(err, problem.Forbidden) {
		return err
	}
	s.listable = setOf(v.allowed)
	found := coverage{resources: s.workloads.Resources(v.served), complete: true, resyncs: s.coverage.resyncs}
	if len(s.namespaces) == 0 && v.source.MayList(ctx, source.Nodes.GroupResource(), "") {
		s.listable[scope{nodeResource, ""}] = true
		found.watches, found.complete = []watch{v.source.NodeWatch()}, watchNodes(ctx, v.source)
	} else if err != nil {
		return err
	}
	found.complete = len(v.origins(ctx).live) == 0 && found.complete
	for _, allowed := range v.allowed {
		if cache := s.cluster.Cache(ctx, allowed.resource, allowed.namespace); cache != nil && !slices.Contains(found.watches, watch(cache)) {
			found.watches = append(found.watches, cache)
		}
	}
	found.checked, found.discovered = time.Now(), time.Now()
	s.coverage = found
	return nil
}

// watchNodes starts the watch of nodes, and not that of pods, and reports whether it is current.
func watchNodes(ctx context.Context, src *live.Source) bool {
	ctx, cancel := context.WithTimeout(ctx, cacheWait)
	defer cancel()
	runs, err := live.AwaitLoad(ctx, src.NodeWatch())
	return runs && err == nil
}
