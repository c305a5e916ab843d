package simulate

import (
	"context"
	"iter"

	"berth/internal/scheduling/state"
)

// Runs place about so many pods between them. The more pods, the less one tie decides.
const podsOfLandings = 24

// Landings gives the node of each new pod after the last rollout: in the likely run, and then in others that also go
// by the scheduler's scores, and differ in its ties and in timing.
func (s *Simulation) Landings(ctx context.Context) iter.Seq[[]*state.NodeInfo] {
	return func(yield func([]*state.NodeInfo) bool) {
		landing := s.Landing()
		for run := 1; yield(landing) && s.request != nil && run < podsOfLandings/max(s.Wanted, 2) && ctx.Err() == nil; run++ {
			strategy := newStrategy(run, highestScore, s.Wanted)
			strategy.racing, strategy.slowStop = run%2 == 0, run%3 == 0
			r := s.roll(ctx, s.request, strategy)
			landing = landingOf(r.all)
			r.cluster.close()
		}
	}
}

// Landing gives the node of each pod of the template at the end of what Commit writes.
func (s *Simulation) Landing() []*state.NodeInfo { return landingOf(s.likely) }

func landingOf(pods []*pod) (nodes []*state.NodeInfo) {
	for _, p := range pods {
		if p.updated && p.active() && p.node != nil {
			nodes = append(nodes, p.node)
		}
	}
	return nodes
}
