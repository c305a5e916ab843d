package simulate

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/kinds"
	"berth/internal/scheduling/state"
)

// daemonSet runs one pod on each node that qualifies.
type daemonSet struct{}

func (daemonSet) PinsPods() bool { return true }

func (daemonSet) Interchangeable() bool { return false }

// AllowOneDown drops the surge: a DaemonSet takes one of the two.
func (daemonSet) AllowOneDown(budget kinds.Budget) kinds.Budget {
	return kinds.Budget{Unavailable: 1, Partition: budget.Partition}
}

func (daemonSet) configure(*Workload, *kinds.Object, *kinds.Template) {}

// podSpec adds the tolerations that keep its pods on a node in trouble.
func (daemonSet) podSpec(template *corev1.PodSpec) *corev1.PodSpec {
	spec := *template
	spec.Tolerations = slices.Clone(spec.Tolerations)
	add := func(effect corev1.TaintEffect, keys ...string) {
		for _, key := range keys {
			added := corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: effect}
			spec.Tolerations = append(slices.DeleteFunc(spec.Tolerations, func(t corev1.Toleration) bool { return t.MatchToleration(&added) }), added)
		}
	}
	add(corev1.TaintEffectNoExecute, corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable)
	add(corev1.TaintEffectNoSchedule, corev1.TaintNodeDiskPressure, corev1.TaintNodeMemoryPressure, corev1.TaintNodePIDPressure, corev1.TaintNodeUnschedulable)
	if spec.HostNetwork {
		add(corev1.TaintEffectNoSchedule, corev1.TaintNodeNetworkUnavailable)
	}
	return &spec
}

func (daemonSet) replicas(s *Simulation) (int, []replica) {
	return s.Framework.EligibleSet().Count(), nil
}

func (daemonSet) start(r *rollout) syncer { return newDaemonUpdate(r) }

// A daemonNode is the pods that a DaemonSet has on one node.
type daemonNode struct {
	node *state.NodeInfo
	// wanted is false where a pod may stay, and no new one may come.
	wanted   bool
	old, new *pod
	// existing counts the pods that are not gone yet.
	existing int
	// begun is set once the old pod's turn has come, and busy while the node uses up the rollout's budget.
	begun, busy bool
	// available is set while its oldest pod is ready.
	available bool
}

// daemonUpdate replaces the pods of so many nodes at a time. With a surge, a ready pod stays until its successor is ready.
type daemonUpdate struct {
	rollout *rollout
	nodes   []*daemonNode
	// outdated have not begun, changed are to be looked at, and refused wait for room in a quota.
	outdated, changed, refused []*daemonNode
	// failing have an old pod that is not ready, which is replaced whatever the budget.
	failing []*daemonNode
	// unwanted keep an old pod, under a surge, until more nodes are available than are wanted.
	unwanted                []*daemonNode
	busy, available, wanted int
	underQuota              bool
}

func newDaemonUpdate(r *rollout) *daemonUpdate {
	u, s, bySlot := &daemonUpdate{rollout: r}, r.simulation, make([]*daemonNode, r.simulation.Snapshot.Slots())
	add := func(n *state.NodeInfo, wanted bool) {
		bySlot[n.Slot] = &daemonNode{node: n, wanted: wanted}
		u.nodes = append(u.nodes, bySlot[n.Slot])
	}
	for _, n := range s.Framework.Eligible() {
		add(n, true)
	}
	u.wanted = len(u.nodes)
	rules := s.Workload.nodeRules(s.Side.Template)
	for _, p := range r.pods {
		n := s.Snapshot.NodeInfo(pinnedNode(p.Pod))
		if n == nil || n.Node == nil {
			r.adopt(p, func(*pod, phase) {})
			r.cluster.delete(p)
			continue
		}
		if bySlot[n.Slot] == nil {
			add(n, false)
		}
		if u.adopt(bySlot[n.Slot], p); !bySlot[n.Slot].wanted && !rules.keep(n.Object) {
			r.cluster.delete(p)
		}
	}
	if u.changed = slices.Clone(u.nodes); u.surges() {
		u.unwanted = slices.Clone(u.nodes[u.wanted:])
	}
	u.outdated = slices.DeleteFunc(slices.Clone(u.nodes), func(n *daemonNode) bool { return !n.old.active() || !n.wanted && u.surges() })
	r.cluster.byChance = len(u.outdated) > 1
	shuffle(&r.cluster.strategy, u.outdated)
	// The controller comes to the nodes in any order, so any of them may get what room a quota has.
	if u.underQuota = len(r.cluster.quotas.of(s.Workload.Namespace)) > 0; u.underQuota {
		r.cluster.byChance = len(u.nodes) > 1
		shuffle(&r.cluster.strategy, u.changed)
	}
	return u
}

func (u *daemonUpdate) surges() bool { return u.rollout.budget.Surge > 0 }

func (u *daemonUpdate) adopt(n *daemonNode, p *pod) {
	p.pinned = n.node
	u.rollout.adopt(p, func(p *pod, was phase) {
		n.existing += tally(was != gone, p.phase != gone)
		u.changed = append(u.changed, n)
	})
	place := &n.old
	if p.updated {
		place = &n.new
	}
	if (*place).active() { // the pods come newest first, and the oldest is kept
		u.rollout.cluster.delete(*place)
	}
	*place = p
}

func (u *daemonUpdate) sync() bool {
	for len(u.refused) > 0 && u.rollout.admits() {
		u.syncNode(u.refused[0])
		u.refused = u.refused[1:]
	}
	acted := len(u.changed) > 0
	for len(u.changed) > 0 {
		n := u.changed[0]
		u.changed = u.changed[1:]
		u.syncNode(n)
	}
	// The controller does not come to the update while it fails to make a pod for a node that has none.
	if slices.ContainsFunc(u.refused, func(n *daemonNode) bool { return !n.old.active() && !n.new.active() }) {
		return acted
	}
	return u.roll() || acted
}

func (u *daemonUpdate) roll() (acted bool) {
	budget := u.rollout.budget
	// The first pod of a batch is made alone and the others at once, so a quota may refuse any of those.
	racers := 0
	if u.underQuota && u.surges() && u.rollout.cluster.strategy.racing {
		racers = max(0, len(u.failing)-1)
	}
	for ; len(u.failing) > racers; acted = true {
		u.beginNext(&u.failing)
	}
	for ; u.available > u.wanted && len(u.unwanted) > 0; u.unwanted = u.unwanted[1:] {
		if n := u.unwanted[0]; n.old.active() {
			u.rollout.cluster.delete(n.old)
			u.syncNode(n)
			acted = true
		}
	}
	for ; u.busy < max(budget.Surge, budget.Unavailable) && len(u.outdated) > budget.Partition; acted = true {
		u.beginNext(&u.outdated)
	}
	for ; len(u.failing) > 0; acted = true {
		u.beginNext(&u.failing)
	}
	return acted
}

func (u *daemonUpdate) beginNext(waiting *[]*daemonNode) {
	n := (*waiting)[0]
	*waiting, n.begun = (*waiting)[1:], true
	u.syncNode(n)
}

func (u *daemonUpdate) syncNode(n *daemonNode) {
	r := u.rollout
	due := n.existing == 0 || u.surges() && (n.begun || !n.old.active())
	if n.wanted && due && !n.new.active() {
		if p := (&pod{template: r.simulation.Side.Pod, updated: true, pinned: n.node}); r.create(p) {
			u.adopt(n, p)
		} else {
			u.refused = append(u.refused, n)
		}
	}
	if n.old.active() && u.isReplaced(n) {
		r.cluster.delete(n.old)
	} else if n.old.active() && !n.old.isReady() && !n.begun {
		u.failing = append(u.failing, n)
	}
	u.count(n)
}

// isReplaced reports whether it is time for the old pod to go. Under a surge even an unready one waits for its successor to be made.
func (u *daemonUpdate) isReplaced(n *daemonNode) bool {
	if u.surges() {
		return n.new.isReady() || !n.old.isReady() && (n.new.active() || n.begun && !n.wanted)
	}
	return n.begun || n.new.isReady()
}

func (u *daemonUpdate) count(n *daemonNode) {
	available := n.old.isReady() || !n.old.active() && n.new.isReady()
	u.available, n.available = u.available+tally(n.available, available), available
	busy := !n.old.isReady() && !n.new.isReady() && (n.wanted || n.existing > 0)
	if u.surges() {
		busy = n.old.isReady() && (n.begun || n.new.active())
	}
	u.busy, n.busy = u.busy+tally(n.busy, busy), busy
}

func (u *daemonUpdate) done() bool {
	behind := 0
	for _, n := range u.nodes {
		if n.wanted && !n.new.isReady() {
			if behind++; !n.old.isReady() {
				return false
			}
		}
	}
	return behind <= u.rollout.budget.Partition
}
