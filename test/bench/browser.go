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
	e, berth, err := b.loaded(b.large)
	if err != nil {
		return nil, err
	}
	d := e.constrained()[0]
	figures, err := b.browse(berth, e.cluster.Path("browser.json"), d.Namespace+"/"+d.Name)
	if err != nil {
		return nil, err
	}
	return []result{
		atMost(fmt.Sprintf("browser: the table of %d workloads, from an empty cache", len(e.deployments)), percentile(figures.Table, 50).Seconds(), 1, " s"),
		atMostTime(fmt.Sprintf("browser: the map of %d nodes, after a key", e.nodes), percentile(figures.Map, 50), 300),
		atMostTime("  p95", percentile(figures.Map, 95), 300),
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
