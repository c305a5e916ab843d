package main

import (
	"fmt"
	"time"
)

// findingsInBrowser times the Findings page on the large estate.
func findingsInBrowser(b *bench) ([]result, error) {
	e, _, err := b.loaded(b.large)
	if err != nil {
		return nil, err
	}
	var figures struct{ Groups, Rows []time.Duration }
	if err := b.browse(e, "findings.spec.ts", &figures); err != nil {
		return nil, err
	}
	return []result{
		{work: fmt.Sprintf("browser: the findings of %d workloads, from an empty cache", len(e.deployments)), berth: brief(percentile(figures.Groups, 50))},
		{work: "  with the worst group's rows and fixes", berth: brief(percentile(figures.Rows, 50))},
	}, nil
}
