package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"time"

	"berth/test/sandbox"
)

// largeEstate serves the cluster of the largest preview, and returns when Berth has loaded it.
func (b *bench) largeEstate() (*estate, *server, *sandbox.Cluster, error) {
	e := b.newEstate(b.size(5000), b.size(150_000))
	c, err := b.startEstate(e)
	if err != nil {
		return nil, nil, nil, err
	}
	berth, err := b.serve(c)
	if err != nil {
		return nil, nil, nil, err
	}
	return e, berth, c, b.awaitPlacement(berth, e)
}

// inBrowser times the UI in Chromium, with web/e2e/speed, on the large estate.
func inBrowser(b *bench) ([]result, error) {
	e, berth, c, err := b.largeEstate()
	if err != nil {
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
		{work: "browser: the table of nodes, from an empty cache", berth: brief(percentile(figures.Nodes, 50))},
		{work: "browser: the editor with its map, from an empty cache", berth: brief(percentile(figures.Editor, 50))},
	}, nil
}

type browserFigures struct{ Table, Nodes, Editor, Map []time.Duration }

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
