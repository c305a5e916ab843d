package placement

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/kinds"
)

// A Template is a workload's pod spec as written.
type Template struct {
	Workload
	Spec *corev1.PodSpec
}

// A NodeChange is an edit of a node's taints or labels.
type NodeChange struct {
	Before, After *corev1.Node
	// Templates has those that pods do not speak for: of DaemonSets, and of workloads that have no pods.
	Templates []Template
}

// Relabels reports whether the change touches labels, so that a DaemonSet may stop matching the node.
func (c *NodeChange) Relabels() bool { return !maps.Equal(c.Before.Labels, c.After.Labels) }

// AddsNoExecute reports whether the change brings a taint that can evict.
func (c *NodeChange) AddsNoExecute() bool {
	return slices.ContainsFunc(c.After.Spec.Taints, func(is corev1.Taint) bool {
		return is.Effect == corev1.TaintEffectNoExecute &&
			!slices.ContainsFunc(c.Before.Spec.Taints, func(was corev1.Taint) bool { return was.MatchTaint(&is) && was.Value == is.Value })
	})
}

// DropsDaemons reports whether any DaemonSet among the templates would take its pod off the node.
func (c *NodeChange) DropsDaemons() bool { return slices.ContainsFunc(c.Templates, c.drops) }

func (c *NodeChange) drops(t Template) bool {
	rules := newNodeRules(daemonSpec(t.Spec))
	return t.Pods == kinds.PerNode && rules.keep(c.Before) && !rules.keep(c.After)
}

// NodeImpact says what a change to a node evicts, blocks and strands. It is yet to be disclosed.
func (m *Model) NodeImpact(c *NodeChange, facts Facts) Impact {
	m.mu.RLock()
	defer m.mu.RUnlock()
	survey := &survey{scene: &scene{m, facts}, NodeChange: c, stranded: map[Ref]bool{}, deleted: map[*Pod]bool{}}
	for i := range c.Templates {
		survey.judgeTemplate(&c.Templates[i])
	}
	if h := m.hosts[c.After.Name]; h != nil {
		for _, p := range h.pods {
			survey.judgePod(p)
		}
	}
	survey.judgeOtherPods()
	survey.Stranded = slices.Collect(maps.Keys(survey.stranded))
	return survey.Impact
}

// A survey works out the impact of a NodeChange.
type survey struct {
	*scene
	*NodeChange
	Impact
	stranded map[Ref]bool
	// deleted is the pods that their DaemonSet takes off the node.
	deleted map[*Pod]bool
	// refuges have taken one workload, and are likely to take the next.
	refuges []*host
}

func (s *survey) barred(r nodeRules) bool { return r.admit(s.Before) && !r.admit(s.After) }

func (s *survey) judgeTemplate(t *Template) {
	ref := Ref{t.Group, t.Kind, t.Namespace, t.Name}
	if t.Pods != kinds.PerNode {
		if rules := newNodeRules(t.Spec); s.barred(rules) && !s.hasRefuge(rules) && !s.poolServes(rules) {
			s.stranded[ref] = true
		}
		return
	}
	rules := newNodeRules(daemonSpec(t.Spec))
	if s.barred(rules) {
		s.BlockedDaemonSets = append(s.BlockedDaemonSets, ref)
		if !s.hasRefuge(rules) {
			s.stranded[ref] = true
		}
	}
	if s.drops(*t) {
		for _, p := range s.podsOf(&t.Workload) {
			s.deleted[p] = true
		}
	}
}

func (s *survey) judgePod(p *Pod) {
	if p.terminating {
		return
	}
	was, is := evictsAfter(p.spec.Tolerations, s.Before.Spec.Taints), evictsAfter(p.spec.Tolerations, s.After.Spec.Taints)
	if s.deleted[p] {
		was, is = never, 0
	}
	// A timer that runs already keeps its deadline, unless the pod must now go at once.
	evicted := was == never && is != never || was > 0 && is == 0
	if evicted {
		s.Evicted = append(s.Evicted, Eviction{p.Namespace, p.Name, p.Node, is})
	}
	if p.isReplaced() && (evicted || p.HasClaims()) && !s.stranded[p.ref()] && !newNodeRules(&p.spec).admit(s.After) && s.homeless(p, evicted) {
		s.stranded[p.ref()] = true
	}
}

// isReplaced reports whether a controller makes another pod, for any node, when this one goes.
func (t *traits) isReplaced() bool {
	return t.owner.Kind != "" && t.owner.Kind != "DaemonSet" && t.owner.Kind != "Node"
}

// homeless reports whether a pod's successor has no other node: one with room, if it is needed now.
func (s *survey) homeless(p *Pod, now bool) bool {
	if !now && !newNodeRules(&p.spec).admit(s.Before) {
		return false
	}
	successor := *p
	successor.Node = ""
	f := s.newFitter(&successor, &p.spec, false)
	f.moveAll([]*Pod{p}, -1)
	return len(f.poolsThatServe(f.taints)) == 0 && !slices.ContainsFunc(f.eligible, func(h *host) bool {
		return h.name != s.After.Name && f.volumes.allowed.has(h) && (!now || f.fits(h))
	})
}

// judgeOtherPods finds the workloads whose rules allowed this node and allow no other, wherever their pods are.
func (s *survey) judgeOtherPods() {
	verdicts := map[*rules]bool{}
	for _, ns := range s.namespaces {
		for _, c := range ns.cohorts {
			if !c.isReplaced() {
				continue
			}
			stranded, judged := verdicts[c.rules]
			if !judged {
				rules := newNodeRules(&c.spec)
				stranded = s.barred(rules) && !s.hasRefuge(rules) && !s.poolServes(rules)
				verdicts[c.rules] = stranded
			}
			if stranded && slices.ContainsFunc(c.pods, func(p *Pod) bool { return !p.terminating }) {
				s.stranded[c.pods[0].ref()] = true
			}
		}
	}
}

func (s *survey) hasRefuge(r nodeRules) bool {
	takes := func(h *host) bool { return h.name != s.After.Name && r.admit(h.api) }
	if slices.ContainsFunc(s.refuges, takes) {
		return true
	}
	at := slices.IndexFunc(s.nodes, takes)
	if at >= 0 {
		s.refuges = append(s.refuges, s.nodes[at])
	}
	return at >= 0
}

func (s *survey) poolServes(r nodeRules) bool {
	taints := &taintFilter{tolerations: r.spec.Tolerations}
	return r.spec.NodeName == "" && slices.ContainsFunc(s.Pools, func(pool Pool) bool { return s.serves(&pool, taints, nodeDemands(r.spec)) })
}

// MountsClaims reports whether any pod on a node has a volume claim.
func (m *Model) MountsClaims(node string) bool {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.hosts[node] != nil && slices.ContainsFunc(m.hosts[node].pods, (*Pod).HasClaims)
}
