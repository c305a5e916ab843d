package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"time"

	"berth/test/sandbox"
)

// inBrowser times the UI in Chromium, with web/e2e/speed, on the large estate.
func inBrowser(b *bench) ([]result, error) {
	e := b.newEstate(b.size(5000), b.size(150_000))
	c, err := b.startEstate(e)
	if err != nil {
		return nil, err
	}
	berth, err := b.serve(c)
	if err != nil {
		return nil, err
	}
	if err := b.awaitPlacement(berth, e); err != nil {
		return nil, err
	}
	spread := e.deployments[3]
	figures, err := b.browse(berth, c.Path("browser.json"), spread.Namespace+"/"+spread.Name)
	if err != nil {
		return nil, err
	}
	milliseconds := func(samples []time.Duration, percent int) float64 {
		return percentile(samples, percent).Seconds() * 1000
	}
	return []result{
		atMost(fmt.Sprintf("browser: the table of %d workloads, from an empty cache", len(e.deployments)), milliseconds(figures.Table, 50)/1000, 1, " s"),
		atMost(fmt.Sprintf("browser: the map of %d nodes, after a key", e.nodes), milliseconds(figures.Map, 50), 300, " ms"),
		atMost("  p95", milliseconds(figures.Map, 95), 300, " ms"),
	}, nil
}

type browserFigures struct{ Table, Map []time.Duration }

func (b *bench) browse(berth *server, file, workload string) (figures browserFigures, err error) {
	cmd := exec.CommandContext(b.ctx, "npm", "--prefix", "web", "run", "speed")
	cmd.Env = append(os.Environ(), "BERTH_URL=http://"+berth.address, "BERTH_TOKEN="+berth.token, "BERTH_WORKLOAD="+workload, "BERTH_FIGURES="+file)
	if _, err := sandbox.Output(cmd); err != nil {
		return figures, err
	}
	written, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(written, &figures)
	}
	return figures, err
}
