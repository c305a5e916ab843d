package simulate

import (
	"cmp"
	"slices"

	"berth/internal/scheduling/state"
)

// maxPending bounds the pending pods that a ReplicaSet makes: nothing bounds its replicas, and more would only wait behind them.
const maxPending = 256

// A replicaSet keeps so many pods of one template.
type replicaSet struct {
	rollout  *rollout
	template *state.Pod
	updated  bool
	replicas int
	// backingOff makes no pod until its Deployment has nothing else to do.
	backingOff bool
	// pods is in the order of deletion, if sorted is set. It may hold some that are no longer active.
	pods                   []*pod
	sorted                 bool
	active, pending, ready int
}

// replicaSets divides a workload's pods by their controller. The old sets are the oldest first.
func (r *rollout) replicaSets() (updated *replicaSet, old []*replicaSet) {
	updated = &replicaSet{rollout: r, template: r.simulation.Side.Pod, updated: true}
	byRevision := map[string]*replicaSet{}
	for _, p := range r.inOrderOfDeletion() {
		set, revision := updated, p.Owner.Name+"/"+p.Labels.Get(r.simulation.Workload.RevisionLabel)
		if !p.updated {
			if byRevision[revision] == nil {
				byRevision[revision] = &replicaSet{rollout: r, template: unbound(p.Pod)}
				old = append(old, byRevision[revision])
			}
			set = byRevision[revision]
		}
		set.adopt(p)
		set.replicas = set.active
	}
	created := func(set *replicaSet) int64 {
		return slices.MinFunc(set.pods, func(a, b *pod) int { return cmp.Compare(a.Created, b.Created) }).Created
	}
	slices.SortStableFunc(old, func(a, b *replicaSet) int { return cmp.Compare(created(a), created(b)) })
	return updated, old
}

// inOrderOfDeletion puts pods that share a node first, and then the newest. A real ReplicaSet often finds them equal.
func (r *rollout) inOrderOfDeletion() []*pod {
	pods, podsOnNode := slices.Clone(r.pods), map[*state.NodeInfo]int{}
	if r.cluster.strategy.racing {
		shuffle(&r.cluster.strategy, pods)
		return pods
	}
	for _, p := range pods {
		podsOnNode[p.node]++
	}
	slices.SortStableFunc(pods, func(a, b *pod) int { return cmp.Compare(podsOnNode[b.node], podsOnNode[a.node]) })
	return pods
}

func (s *replicaSet) adopt(p *pod) {
	s.pods = append(s.pods, p)
	s.rollout.adopt(p, s.observe)
}

func (s *replicaSet) observe(p *pod, was phase) {
	s.active += tally(was < terminating, p.active())
	s.pending += tally(was == pending, p.phase == pending)
	s.ready += tally(was == ready, p.phase == ready)
	s.sorted = s.sorted && !p.active()
}

// sync makes or deletes pods, and reports whether it did.
func (s *replicaSet) sync() (acted bool) {
	for s.active < s.replicas && s.pending < maxPending && !s.backingOff {
		p := &pod{template: s.template, updated: s.updated}
		if !s.rollout.create(p) {
			break
		}
		s.adopt(p)
		acted = true
	}
	if s.active > s.replicas && !s.sorted {
		slices.SortStableFunc(s.pods, func(a, b *pod) int { return cmp.Compare(a.phase, b.phase) })
		s.sorted = true
	}
	for ; s.active > s.replicas; acted = true {
		s.rollout.cluster.delete(s.pods[0])
		s.pods = s.pods[1:]
	}
	return acted
}

// scale reports whether the number changes.
func (s *replicaSet) scale(replicas int) bool {
	changed := replicas != s.replicas
	s.replicas = replicas
	s.sync()
	return changed
}

// deploymentSets is the ReplicaSets of one workload.
type deploymentSets struct {
	updated *replicaSet
	old     []*replicaSet
	// target is the pods wanted of the new template, and kept those that a partition keeps of the old.
	target, kept int
}

func (r *rollout) deploymentSets() *deploymentSets {
	d := &deploymentSets{}
	d.updated, d.old = r.replicaSets()
	d.addRefusedReplicas(r)
	oldReplicas, _ := d.oldCounts()
	d.kept = min(r.budget.Partition, oldReplicas, r.simulation.Wanted)
	d.target = r.simulation.Wanted - d.kept
	return d
}

// addRefusedReplicas scales the present template's set as its controller has, where a quota keeps it from having the pods.
func (d *deploymentSets) addRefusedReplicas(r *rollout) {
	if r.before == nil || r.before.Pod == nil || r.cluster.quotas.exceeded(r.before.Pod.PodClass) == nil {
		return
	}
	label, wanted := r.simulation.Workload.RevisionLabel, r.simulation.Wanted
	oldReplicas, _ := d.oldCounts()
	at := slices.IndexFunc(d.old, func(set *replicaSet) bool { return set.template.Labels.Get(label) == r.before.Pod.Labels.Get(label) })
	if at < 0 {
		at, d.old = len(d.old), append(d.old, &replicaSet{rollout: r, template: r.before.Pod})
	}
	spare := wanted + r.before.Budget(wanted).Surge - oldReplicas - d.updated.replicas
	d.old[at].replicas += max(0, min(wanted-d.old[at].replicas, spare))
	d.old[at].backingOff = !r.cluster.strategy.racing
}

// endBackOff lets each set try again, and reports whether one made a pod.
func (d *deploymentSets) endBackOff() (acted bool) {
	for _, set := range d.old {
		if set.backingOff {
			set.backingOff = false
			acted = set.sync() || acted
		}
	}
	return acted
}

func (d *deploymentSets) oldCounts() (replicas, ready int) {
	for _, set := range d.old {
		replicas, ready = replicas+set.replicas, ready+set.ready
	}
	return replicas, ready
}

func (d *deploymentSets) syncPods() bool {
	acted := d.updated.sync()
	for _, set := range d.old {
		acted = set.sync() || acted
	}
	return acted
}

// scaleDown takes up to so many from the old sets, the oldest first, and from each no more than it can spare. It gives how many.
func (d *deploymentSets) scaleDown(count int, spare func(*replicaSet) int) (taken int) {
	for _, set := range d.old {
		if fewer := min(count-taken, spare(set)); fewer > 0 {
			set.scale(set.replicas - fewer)
			taken += fewer
		}
	}
	return taken
}

func allReplicas(set *replicaSet) int { return set.replicas }

func (d *deploymentSets) done() bool {
	oldReplicas, _ := d.oldCounts()
	return d.updated.ready >= d.target && oldReplicas <= d.kept
}
