package main

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

const (
	findingsPath   = "/k8s/cluster/sandbox/findings"
	findingsRounds = 5
)

// findingsMedium sets one request for all findings against a quick preview of each workload.
func findingsMedium(b *bench) ([]result, error) {
	e, _, through, err := b.dialEstate(b.medium)
	if err != nil {
		return nil, err
	}
	previewEach := mean(1, func() error {
		for _, d := range e.deployments {
			if err := holding(`"nextRollout":{`)(through.post(actionPath("preview_scheduling", d.Namespace, d.Name)+"?quick=true", "{}")); err != nil {
				return err
			}
		}
		return nil
	})
	took, err := b.interleave(findingsRounds, e.findings(through, findingsPath), previewEach)
	if err != nil {
		return nil, err
	}
	others, err := b.otherFindings(e, through)
	return append([]result{faster(fmt.Sprintf("findings, %d workloads on %d nodes", len(e.deployments), e.nodes), took[0], took[1], 15).atFullSize()}, others...), err
}

func findingsLarge(b *bench) ([]result, error) {
	e, berth, through, err := b.dialEstate(b.large)
	if err != nil {
		return nil, err
	}
	took, err := b.interleave(findingsRounds, e.findings(through, findingsPath))
	if err != nil {
		return nil, err
	}
	others, errOthers := b.otherFindings(e, through)
	memory, errMemory := berth.peakMemory()
	all := atMost(fmt.Sprintf("findings, %d workloads on %d nodes", len(e.deployments), e.nodes), took[0].Seconds(), 3, " s").atFullSize()
	return append(append([]result{all}, others...), atMost("  peak memory", memory, 350, " MB")), cmp.Or(errOthers, errMemory)
}

func (b *bench) dialEstate(start func() (*estate, error)) (*estate, *server, *client, error) {
	e, berth, err := b.loaded(start)
	if err != nil {
		return nil, nil, nil, err
	}
	through, err := b.dial(berth.endpoint)
	return e, berth, through, err
}

// findings checks that every workload was examined, and nothing left unseen.
func (e *estate) findings(through *client, path string) sampler {
	return mean(1, func() error {
		body, err := through.get(path)
		return cmp.Or(holding(fmt.Sprintf(`"workloads":%d,`, len(e.deployments)))(body, err), holding(`"gaps":[],"warnings":[]`)(body, err))
	})
}

// otherFindings times the other ways of asking, which have no target.
func (b *bench) otherFindings(e *estate, through *client) (results []result, err error) {
	const pageOfTable = 50
	var named []string
	for _, d := range e.deployments[:min(pageOfTable, len(e.deployments))] {
		named = append(named, "workload="+d.Namespace+"/"+d.Name)
	}
	reply := func(query, want string) sampler {
		return mean(1, func() error { return holding(want)(through.get(findingsPath + query)) })
	}
	for _, r := range []struct {
		work   string
		sample sampler
	}{
		{"a page of 50 with fixes", reply("?code=UnevenSpread", `"fixes":[{`)},
		{"of all clusters", e.findings(through, "/k8s/findings")},
		{"as CSV, every row with its fix", reply("?format=csv", "Count only the new pods")},
		{"the badges of 50 workloads", reply("?quick=true&"+strings.Join(named, "&"), fmt.Sprintf(`"workloads":%d,`, len(named)))},
	} {
		var took []time.Duration
		if took, err = b.interleave(3, r.sample); err != nil {
			return results, fmt.Errorf("%s: %w", r.work, err)
		}
		results = append(results, result{work: "  " + r.work, berth: brief(took[0])})
	}
	return results, nil
}
