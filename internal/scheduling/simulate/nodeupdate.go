package simulate

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/scheduling/plugins"
	"berth/internal/scheduling/state"
)

// A Template is a workload's pod spec as written.
type Template struct {
	Workload
	Spec *corev1.PodSpec
}

// A NodeUpdate is an edit of a node's taints or labels.
type NodeUpdate struct {
	Before, After *corev1.Node
	// Templates has those that pods do not speak for: of DaemonSets, and of workloads that have no pods.
	Templates []Template
}

// Relabels reports whether the update touches labels, so that a DaemonSet may stop matching the node.
func (u *NodeUpdate) Relabels() bool { return !maps.Equal(u.Before.Labels, u.After.Labels) }

// AddsNoExecute reports whether the update brings a taint that can evict.
func (u *NodeUpdate) AddsNoExecute() bool {
	return slices.ContainsFunc(u.After.Spec.Taints, func(is corev1.Taint) bool {
		return is.Effect == corev1.TaintEffectNoExecute &&
			!slices.ContainsFunc(u.Before.Spec.Taints, func(was corev1.Taint) bool { return was.MatchTaint(&is) && was.Value == is.Value })
	})
}

// DropsDaemons reports whether any DaemonSet among the templates would take its pod off the node.
func (u *NodeUpdate) DropsDaemons() bool { return slices.ContainsFunc(u.Templates, u.drops) }

func (u *NodeUpdate) drops(t Template) bool {
	if !t.Controller.PinsPods() {
		return false
	}
	rules := t.nodeRules(t.Spec)
	return rules.keep(u.Before) && !rules.keep(u.After)
}

// excludes reports whether the node took new pods with these rules, and no longer does.
func (u *NodeUpdate) excludes(r nodeRules) bool { return r.admit(u.Before) && !r.admit(u.After) }

// An Impact is what an update destroys outside a rollout's budget.
type Impact struct {
	Evicted []Eviction
	// Preempted is the pods that the evicted ones' successors displace.
	Preempted []*state.Pod
	// Disrupted is the workloads that lose a pod in either way.
	Disrupted []*Disruption
	// Stranded is the workloads that are left with no node, or may be.
	Stranded []state.Ref
	// BlockedDaemonSets could no longer start a pod on the node.
	BlockedDaemonSets []state.Ref
	// After is the cluster once a node's update has had its likely effect.
	After *state.Snapshot
}

// Impact says what the update evicts, blocks and strands.
func (u *NodeUpdate) Impact(ctx context.Context, snapshot *state.Snapshot) (Impact, error) {
	s := &nodeSimulation{snapshot: snapshot, after: snapshot.Fork(), update: u, stranded: map[state.Ref]bool{}, deleted: map[*state.Pod]bool{}}
	for i := 0; i < len(u.Templates) && ctx.Err() == nil; i++ {
		s.judgeTemplate(&u.Templates[i])
	}
	if n := snapshot.NodeInfo(u.After.Name); n != nil {
		if n.Node != nil {
			updated := *n.Node
			updated.Object = state.NewNode(u.After).Object
			s.after.SetNode(&updated)
		}
		for _, p := range n.Pods {
			s.judgePod(ctx, p)
		}
	}
	s.judgeOtherPods(ctx)
	s.evict(ctx)
	s.impact.Stranded = slices.Collect(maps.Keys(s.stranded))
	return s.impact, ctx.Err()
}

func (s *nodeSimulation) evict(ctx context.Context) {
	if s.impact.After = s.after.Fork(); len(s.impact.Evicted) == 0 {
		return
	}
	pods := make([]*state.Pod, len(s.impact.Evicted))
	for i, eviction := range s.impact.Evicted {
		pods[i] = eviction.Pod
	}
	d := displace(ctx, s.after, pods)
	s.impact.Preempted, s.impact.Disrupted = d.Victims, d.Disrupted
	for _, disruption := range d.Disrupted {
		if disruption.Stranded {
			s.stranded[disruption.Ref] = true
		}
	}
	if d.likely != nil {
		commit(d.likely.pods, s.impact.After, "", nil)
	}
	d.scaled.commit(s.impact.After)
}

// A nodeSimulation works out the impact of a NodeUpdate.
type nodeSimulation struct {
	// after has the updated node.
	snapshot, after *state.Snapshot
	update          *NodeUpdate
	impact          Impact
	stranded        map[state.Ref]bool
	// deleted is the pods that their DaemonSet takes off the node.
	deleted map[*state.Pod]bool
	// alternatives have taken one workload, and are likely to take the next.
	alternatives []*state.NodeInfo
}

func (s *nodeSimulation) judgeTemplate(t *Template) {
	ref, rules := t.Ref(), t.nodeRules(t.Spec)
	if !t.Controller.PinsPods() {
		if s.strands(rules) {
			s.stranded[ref] = true
		}
		return
	}
	if s.update.excludes(rules) {
		s.impact.BlockedDaemonSets = append(s.impact.BlockedDaemonSets, ref)
		if !s.hasOtherNode(rules) {
			s.stranded[ref] = true
		}
	}
	if s.update.drops(*t) {
		for _, p := range t.Pods(s.snapshot) {
			s.deleted[p] = true
		}
	}
}

func (s *nodeSimulation) judgePod(ctx context.Context, p *state.Pod) {
	if p.Terminating || ctx.Err() != nil {
		return
	}
	was, is := evictsAfter(p.Spec.Tolerations, s.update.Before.Spec.Taints), evictsAfter(p.Spec.Tolerations, s.update.After.Spec.Taints)
	if s.deleted[p] {
		was, is = never, 0
	}
	// A timer that runs already keeps its deadline, unless the pod must now go at once.
	if was == never && is != never || was > 0 && is == 0 {
		s.impact.Evicted = append(s.impact.Evicted, Eviction{p, is})
	} else if isReplaced(p.PodClass) && p.HasClaims() && !s.stranded[p.Workload()] && !reachesVolumes(ctx, s.after, p) && reachesVolumes(ctx, s.snapshot, p) {
		s.stranded[p.Workload()] = true
	}
}

// reachesVolumes reports whether a pod's successor could have its volumes on a node that its rules allow, full or not, or on a pool's.
func reachesVolumes(ctx context.Context, snapshot *state.Snapshot, p *state.Pod) bool {
	f, err := plugins.NewFramework(ctx, snapshot, unbound(p), false)
	if err != nil {
		return true // Impact returns the context's error
	}
	f.UpdateBound([]*state.Pod{p}, -1)
	return slices.ContainsFunc(f.Eligible(), f.Volumes().Allowed().Has) || len(f.Pools(p.Spec.Tolerations)) > 0
}

// judgeOtherPods finds the workloads whose rules allowed this node and allow no other, wherever their pods are.
func (s *nodeSimulation) judgeOtherPods(ctx context.Context) {
	verdicts := map[*state.Constraints]bool{}
	for members := range s.snapshot.Classes() {
		if ctx.Err() != nil {
			return
		}
		if !isReplaced(members.Class) {
			continue
		}
		stranded, judged := verdicts[members.Class.Constraints]
		if !judged {
			stranded = s.strands(newNodeRules(&members.Class.Spec))
			verdicts[members.Class.Constraints] = stranded
		}
		if stranded && slices.ContainsFunc(members.Pods, func(p *state.Pod) bool { return !p.Terminating }) {
			s.stranded[members.Pods[0].Workload()] = true
		}
	}
}

func (s *nodeSimulation) strands(r nodeRules) bool {
	return s.update.excludes(r) && !s.hasOtherNode(r) && !hasPool(s.snapshot, r.spec, state.NodeSelectors(r.spec))
}

func (s *nodeSimulation) hasOtherNode(r nodeRules) bool {
	takes := func(n *state.NodeInfo) bool { return n.Name != s.update.After.Name && r.admit(n.Object) }
	if slices.ContainsFunc(s.alternatives, takes) {
		return true
	}
	at := slices.IndexFunc(s.snapshot.Nodes(), takes)
	if at >= 0 {
		s.alternatives = append(s.alternatives, s.snapshot.Nodes()[at])
	}
	return at >= 0
}
