package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"berth/internal/whatif"
)

const (
	zoneKey = corev1.LabelTopologyZone
	// largeWhatIfs is how often a question about the large estate is timed.
	largeWhatIfs = 3
)

// A scenario is a what-if, and what its reply must say.
type scenario struct {
	question whatif.Question
	// group gives for a node the value of its group, or without each "". It is false for a node that is left alone.
	group func(node int) (string, bool)
	// strands is true if some pods find no node. Otherwise every workload recovers.
	strands bool
}

func ofZone(action whatif.Action) scenario {
	return scenario{
		question: whatif.Question{Action: action, Selector: zoneKey + "=" + zoneOf(0)},
		group:    func(node int) (string, bool) { return "", zoneOf(node) == zoneOf(0) },
		// A cordoned zone still counts for a hard spread.
		strands: action == whatif.Drain,
	}
}

func ofEach(action whatif.Action, label string, valueOf func(node int) string) scenario {
	return scenario{question: whatif.Question{Action: action, Each: label}, group: func(node int) (string, bool) { return valueOf(node), true }}
}

// sparing loses every zone but the first, and by name those nodes of the first that it does not keep.
func (e *estate) sparing(keep func(node int) bool, strands bool) scenario {
	s := scenario{
		question: whatif.Question{Action: whatif.Lose, Selector: zoneKey + "!=" + zoneOf(0)}, strands: strands,
		group: func(node int) (string, bool) { return "", zoneOf(node) != zoneOf(0) || !keep(node) },
	}
	for node := range e.nodes {
		if zoneOf(node) == zoneOf(0) && !keep(node) {
			s.question.Nodes = append(s.question.Nodes, nodeName(node))
		}
	}
	return s
}

func loseZoneMedium(b *bench) ([]result, error) {
	e, berth, err := b.loaded(b.medium)
	if err != nil {
		return nil, err
	}
	zone := ofZone(whatif.Lose)
	took, err := b.timeWhatIf(berth, e, zone, 9)
	if err != nil {
		return nil, err
	}
	berth.stop()
	e.cluster.Stop()
	placed, scheduler, err := b.timeScheduler(e, func(node int) bool { _, lost := zone.group(node); return lost })
	if err != nil {
		return nil, err
	}
	return []result{faster(fmt.Sprintf("lose a zone, %d nodes: %d pods placed", e.nodes, placed), took, scheduler, 100).atFullSize()}, nil
}

func loseZonesLarge(b *bench) ([]result, error) {
	e, berth, err := b.loaded(b.large)
	if err != nil {
		return nil, err
	}
	one, err := b.timeWhatIf(berth, e, ofZone(whatif.Lose), largeWhatIfs)
	if err != nil {
		return nil, err
	}
	results := []result{atMostTime(fmt.Sprintf("lose a zone, %d nodes and %d pods", e.nodes, len(e.pods)), one, 2000).atFullSize()}
	for _, other := range []struct {
		work string
		scenario
	}{
		{"  each zone in turn", ofEach(whatif.Lose, zoneKey, zoneOf)},
		{"  two zones", e.sparing(func(int) bool { return true }, false)},
		{"  two and a quarter, so that room runs out", e.sparing(func(node int) bool { return node < e.nodes*3/4 }, true)},
	} {
		took, err := b.timeWhatIf(berth, e, other.scenario, largeWhatIfs)
		if err != nil {
			return results, err
		}
		results = append(results, result{work: other.work, berth: brief(took)})
	}
	return results, nil
}

func drainLarge(b *bench) ([]result, error) {
	e, berth, err := b.loaded(b.large)
	if err != nil {
		return nil, err
	}
	each, errEach := b.timeWhatIf(berth, e, ofEach(whatif.Drain, corev1.LabelHostname, nodeName), largeWhatIfs)
	kubectl, errKubectl := median(largeWhatIfs, func() error {
		_, err := e.cluster.Kubectl(b.ctx, "drain", nodeName(0), "--dry-run=server", "--timeout=1m")
		return err
	})
	if err := cmp.Or(errEach, errKubectl); err != nil {
		return nil, err
	}
	results := []result{
		atMostTime(fmt.Sprintf("drain each of %d nodes in turn", e.nodes), each, 10_000).atFullSize(),
		faster("  a node, against kubectl drain --dry-run=server", each/time.Duration(e.nodes), kubectl, 0).untargeted(),
	}
	zone, err := b.timeWhatIf(berth, e, ofZone(whatif.Drain), largeWhatIfs)
	if err != nil {
		return results, err
	}
	return append(results, result{work: "  a zone", berth: brief(zone)}), nil
}

// timeWhatIf gives the median of so many rounds. Each reply is checked once the clock has stopped.
func (b *bench) timeWhatIf(berth *server, e *estate, s scenario, rounds int) (time.Duration, error) {
	through, err := b.dial(berth.endpoint)
	if err != nil {
		return 0, err
	}
	question, _ := json.Marshal(s.question) // it holds only strings and numbers
	medians, err := b.interleave(rounds, func() (time.Duration, error) {
		began := time.Now()
		body, err := through.post("/k8s/cluster/sandbox/whatif", string(question))
		took := time.Since(began)
		if err != nil {
			return 0, err
		}
		return took, s.check(e, body)
	})
	if err != nil {
		return 0, fmt.Errorf("%.120s: %w", question, err)
	}
	return medians[0], nil
}

// A share is the part of an estate that one answer is about.
type share struct {
	nodes, pods int
	workloads   map[*appsv1.Deployment]bool
}

func (s scenario) shares(e *estate) map[string]*share {
	shares := map[string]*share{}
	for node := range e.nodes {
		value, asked := s.group(node)
		if !asked {
			continue
		}
		part := cmp.Or(shares[value], &share{workloads: map[*appsv1.Deployment]bool{}})
		part.nodes, shares[value] = part.nodes+1, part
		for pod := node; pod < len(e.pods); pod += e.nodes {
			part.pods, part.workloads[e.pods[pod]] = part.pods+1, true
		}
	}
	return shares
}

func (s scenario) check(e *estate, body []byte) error {
	var reply struct{ Data whatif.Result }
	if err := json.Unmarshal(body, &reply); err != nil {
		return err
	}
	groups, shares := reply.Data.Groups, s.shares(e)
	if s.question.Each == "" {
		groups = []whatif.Group{{Answer: reply.Data.Answer}}
	}
	if len(groups) != len(shares) {
		return fmt.Errorf("there are %d groups, and not %d", len(groups), len(shares))
	}
	for _, g := range groups {
		want := cmp.Or(shares[g.Value], &share{})
		// Where pods are stranded, budgets hold others back, and further ones are preempted.
		right := g.Pending > 0 && g.Verdict != whatif.Recovers && g.Count >= len(want.workloads)
		if !s.strands {
			right = g.Pending == 0 && g.Displaced == want.pods && g.Counts.Recovers == len(want.workloads) && g.Verdict == whatif.Recovers
		}
		if !right || g.NodeCount != want.nodes {
			return fmt.Errorf("for the %d nodes, %d pods and %d workloads of %q, the answer is %s: %d nodes, %d displaced, %d pending, %+v",
				want.nodes, want.pods, len(want.workloads), g.Value, g.Verdict, g.NodeCount, g.Displaced, g.Pending, g.Counts)
		}
	}
	return nil
}
