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
	e, _, err := b.loaded(b.large)
	if err != nil {
		return nil, err
	}
	var figures struct{ Table, Nodes, Editor, Map []time.Duration }
	if err := b.browse(e, "speed.spec.ts", &figures); err != nil {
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

// browse runs one file of web/e2e/speed on a loaded estate, and reads what it reports into figures.
func (b *bench) browse(e *estate, spec string, figures any) error {
	d, file := e.constrained()[0], e.cluster.Path("browser.json")
	cmd := exec.CommandContext(b.ctx, "npm", "--prefix", "web", "run", "speed", "--", spec)
	cmd.Env = append(os.Environ(), "BERTH_URL=http://"+e.berth.address, "BERTH_TOKEN="+e.berth.token, "BERTH_WORKLOAD="+d.Namespace+"/"+d.Name, "BERTH_FIGURES="+file)
	if _, err := sandbox.Output(cmd); err != nil {
		return err
	}
	written, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	return json.Unmarshal(written, figures)
}
