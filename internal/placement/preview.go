package placement

import (
	"maps"
	"slices"

	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/problem"
)

// A verdict gathers what there is to say about a change.
type verdict struct {
	*Change
	warnings []problem.Warning
	remedies []Remedy
}

func (v *verdict) warn(code problem.Code, msg i18n.Text) {
	v.warnings = append(v.warnings, problem.Warning{Code: code, Msg: msg})
}

// Preview says where a workload's pods can run before and after a change, and how they get there.
func (m *Model) Preview(c *Change, facts Facts) (Preview, []problem.Warning) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	s := &scene{m, facts}
	own := m.podsOf(&c.Workload)
	after := s.try(&c.Workload, c.After, own)
	before, p := after, Preview{After: after.placement()}
	if c.Before.Pod.traits != c.After.Pod.traits || c.Before.Pod.Node != c.After.Pod.Node {
		before = s.try(&c.Workload, c.Before, own)
	}
	p.Before = before.placement()
	p.compare(before, after)
	if p.Current, p.CurrentCount = occupancy(own, s.Limit); !s.mayName(c.Namespace) {
		p.Current = nil
	}
	v := &verdict{Change: c}
	p.Rollout = v.judge(after)
	v.warnOfLooseToleration(before, after)
	if c.Pods == kinds.PerNode {
		p.Impact = s.daemonImpact(c, own)
		v.warnings = append(v.warnings, p.AsWarnings()...)
	}
	p.Remedies = v.remedies
	return p, v.warnings
}

// Blind gives the warnings that need no knowledge of nodes.
func Blind(c *Change) []problem.Warning {
	v := &verdict{Change: c}
	v.warnOfRules()
	v.warnOfOutage(c.After.Replicas, c.After.Budget(c.After.Replicas))
	return v.warnings
}

// judge plays the rollout and gathers the warnings.
func (v *verdict) judge(after *trial) *Rollout {
	budget := v.After.Budget(after.replicas)
	course := after.roll(v.Change, budget)
	v.warnOfRoom(after, course, budget)
	stuck := v.warnOfStuckPods(after, course.stuck)
	v.warnOfRules()
	if len(after.own) == 0 || slices.ContainsFunc(after.own, func(p *Pod) bool { return !p.Pending() }) {
		v.warnOfOutage(after.replicas, budget)
		v.warnOfDisruption(after, budget)
	}
	if !after.replacesPods() && v.After.Style != kinds.Paused {
		return &Rollout{}
	}
	return &Rollout{Surge: budget.Surge, Unavailable: budget.Unavailable, Stalls: course.stalls || stuck}
}

func (p *Preview) compare(before, after *trial) {
	had, has := before.noHosts(), after.noHosts()
	for _, h := range before.free {
		had.add(h)
	}
	for _, h := range after.free {
		has.add(h)
	}
	list := func(hosts []*host) ([]string, int) { return hostNames(hosts, after.Limit), len(hosts) }
	p.Kept, p.KeptCount = list(where(after.free, had.has))
	p.Gained, p.GainedCount = list(where(after.free, func(h *host) bool { return !had.has(h) }))
	p.Lost, p.LostCount = list(where(before.free, func(h *host) bool { return !has.has(h) }))
	p.Preferred, p.PreferredCount = list(after.preferred)
}

func occupancy(pods []*Pod, limit int) ([]Occupancy, int) {
	counts := map[string]int{}
	for _, p := range pods {
		if p.Node != "" && !p.terminating {
			counts[p.Node]++
		}
	}
	var all []Occupancy
	for _, node := range capped(slices.Sorted(maps.Keys(counts)), limit) {
		all = append(all, Occupancy{node, counts[node]})
	}
	return all, len(counts)
}
