package placement

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/problem"
)

// A Plan places changed workloads one after another on one snapshot of a cluster, so that each
// meets the room that those before it have left. It is not safe for concurrent use.
type Plan struct {
	model   *Model
	demands []*demand
	byNodes map[string]*demand
	made    int
}

// A demand is the workloads whose rules allow the same nodes.
type demand struct {
	Demand
	nodes          []*host
	wanted, placed amounts
}

// NewPlan takes the snapshot.
func (m *Model) NewPlan() *Plan { return &Plan{model: m.clone(), byNodes: map[string]*demand{}} }

// Add gives the warnings for one more change, and moves the workload's pods in the snapshot.
func (p *Plan) Add(c *Change, facts Facts) []problem.Warning {
	s := &scene{p.model, facts}
	t := s.try(&c.Workload, c.After, p.model.podsOf(&c.Workload))
	v := &verdict{Change: c}
	v.judge(t)
	if c.Pods == kinds.PerNode {
		impact := s.daemonImpact(c, t.own)
		v.warnings = append(v.warnings, impact.AsWarnings()...)
	}
	p.book(t)
	p.settle(t)
	return v.warnings
}

func (p *Plan) book(t *trial) {
	name := nodeWords(&t.pod.spec)
	key := fmt.Sprint(t.isEligible)
	if len(t.eligible) == 0 {
		key = name.String()
	}
	d := p.byNodes[key]
	if d == nil {
		d = &demand{Demand: Demand{Pool: name, Nodes: len(t.eligible)}, nodes: t.eligible}
		p.byNodes[key], p.demands = d, append(p.demands, d)
	}
	d.Workloads++
	d.Replicas += t.replicas
	d.Placeable += len(t.placed)
	d.wanted = d.wanted.plus(t.pod.requests, t.replicas)
	d.placed = d.placed.plus(t.pod.requests, len(t.placed))
}

// settle swaps the old pods for the new. For each pod that found no node, an old one elsewhere stays.
func (p *Plan) settle(t *trial) {
	staying := t.replicas - len(t.placed)
	for pod, h := range p.model.bound(t.own) {
		if staying > 0 && !t.isEligible.has(h) {
			staying--
			continue
		}
		p.model.removePod(pod.Namespace, pod.Name)
	}
	for _, h := range t.placed {
		p.made++
		pod := *t.pod
		pod.Name, pod.Node, pod.ready = fmt.Sprintf("%s/%d", t.Name, p.made), h.name, true
		p.model.addPod(&pod)
	}
}

// Demands sets what the plan asks of each set of nodes against the room there.
func (p *Plan) Demands() []Demand {
	var all []Demand
	for _, d := range p.demands {
		room := slices.Clone(d.wanted)
		for i := range room {
			room[i].value = d.placed.of(room[i].name)
			for _, h := range d.nodes {
				room[i].value += max(0, h.free(room[i].name))
			}
		}
		d.Demand.Demand, d.Room = d.wanted.words(), room.words()
		all = append(all, d.Demand)
	}
	return all
}

// nodeWords describes the nodes that a pod spec asks for.
func nodeWords(spec *corev1.PodSpec) i18n.Text {
	var parts []string
	for _, selector := range nodeDemands(spec) {
		var terms []string
		for _, term := range selector.NodeSelectorTerms {
			var words []string
			for _, r := range slices.Concat(term.MatchExpressions, term.MatchFields) {
				words = append(words, requirementWords(r))
			}
			terms = append(terms, strings.Join(words, ", "))
		}
		parts = append(parts, strings.Join(terms, " | "))
	}
	if len(parts) == 0 {
		return i18n.T("any node whose taints are tolerated")
	}
	return i18n.Raw(strings.Join(parts, ", "))
}
