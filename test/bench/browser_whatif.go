package main

import (
	"fmt"
	"time"
)

// whatIfInBrowser times the What if page on the large estate.
func whatIfInBrowser(b *bench) ([]result, error) {
	e, _, err := b.loaded(b.large)
	if err != nil {
		return nil, err
	}
	var figures struct{ Map, Node, Zone, Zones, Nodes []time.Duration }
	if err := b.browse(e, "whatif.spec.ts", &figures); err != nil {
		return nil, err
	}
	median := func(work string, samples []time.Duration) result {
		return result{work: work, berth: brief(percentile(samples, 50))}
	}
	return []result{
		median(fmt.Sprintf("browser: What if, its map of %d nodes, from an empty cache", e.nodes), figures.Map),
		median("  the drain of one node", figures.Node),
		median("  the loss of a zone", figures.Zone),
		median("  the loss of each zone", figures.Zones),
		median("  the drain of each node", figures.Nodes),
	}, nil
}
