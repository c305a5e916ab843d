package simulate

import (
	"context"
	"slices"
	"sync"

	"berth/internal/i18n"
	"berth/internal/scheduling/plugins"
	"berth/internal/scheduling/state"
)

// Each pending pod with rules of its own costs a pass over the nodes.
const maxBystanders, maxBystanderClasses = 256, 16

// bystanders are other workloads' pods that are on their way in or out.
type bystanders struct {
	pods []*state.Pod
	// compete is true if some are pending, and capped if there may be more of those.
	compete, capped bool
	placedAnyway    map[*state.Pod]bool
}

// A reach is the part of a cluster that a change bears on.
type reach struct {
	// own is the pods that the change deletes or replaces, and frameworks judge their successors.
	own        []*state.Pod
	frameworks []*plugins.Framework
	// freed is the nodes on which it may leave room.
	freed []*state.NodeInfo
}

// findBystanders also plays them alone, to tell what they would do without the change.
func (all *schedulers) findBystanders(ctx context.Context, within reach) bystanders {
	b := bystanders{placedAnyway: map[*state.Pod]bool{}}
	b.pods, b.capped = within.unsettledPods(ctx, all.snapshot)
	if b.compete = slices.ContainsFunc(b.pods, (*state.Pod).Pending); !b.compete {
		return b
	}
	c := newCluster(all, newStrategy(0, nextNode, len(b.pods)))
	defer c.close()
	b.join(c)
	c.settle(ctx)
	for _, stored := range b.pods {
		b.placedAnyway[stored] = c.follow(stored).node != nil
	}
	return b
}

func (b *bystanders) join(c *cluster) {
	for _, stored := range b.pods {
		if p := c.follow(stored); p.phase == pending {
			p.placedAnyway = b.placedAnyway[stored]
			c.queue.add(p)
		}
	}
}

// unsettledPods lists the pods of other workloads that are terminating in the way, and the pending ones that could
// gain by the change. Pods elsewhere are left out, so that their coming and going does not change an answer.
func (r *reach) unsettledPods(ctx context.Context, snapshot *state.Snapshot) (pods []*state.Pod, capped bool) {
	isOwn, namespaces := make(map[*state.Pod]bool, len(r.own)), map[string]bool{}
	for _, p := range r.own {
		isOwn[p], namespaces[p.Namespace] = true, true
	}
	competes, competing, conflicting := map[*state.PodClass]bool{}, 0, sync.OnceValue(r.conflicting)
	for p := range snapshot.Unsettled() {
		if len(pods) == maxBystanders || len(competes) == maxBystanders || ctx.Err() != nil {
			capped = true
			break
		}
		if _, judged := competes[p.PodClass]; !judged && !isOwn[p] && p.Pending() {
			gains := isQueued(snapshot, p) && (namespaces[p.Namespace] || couldTake(p, r.freed))
			competing += tally(false, gains)
			capped = competing > maxBystanderClasses
			competes[p.PodClass] = gains && !capped
		}
		switch {
		case isOwn[p]:
		case p.Pending() && competes[p.PodClass] && !holdsRoom(snapshot, p),
			p.Terminating && (namespaces[p.Namespace] || r.isEligible(snapshot.NodeOf(p)) || conflicting()[p.PodClass]):
			pods = append(pods, p)
		}
	}
	slices.SortFunc(pods, byImportance)
	return pods, capped
}

// holdsRoom reports whether a pending pod is nominated for a node that it can still go to.
func holdsRoom(snapshot *state.Snapshot, p *state.Pod) bool {
	if !p.Nominated() {
		return false
	}
	n := snapshot.NodeInfo(p.NominatedNode)
	return n != nil && n.Node != nil && newNodeRules(&p.Spec).admit(n.Object)
}

// doubtsOfOtherPods is for a rollout that finishes in some run.
func (s *Simulation) doubtsOfOtherPods(request *rolloutRequest) (all []i18n.Text) {
	if s.schedulers.victimMayReturn {
		all = append(all, i18n.T("whether a preempted pod's successor takes its place first, and is preempted again"))
	}
	if request.contested {
		all = append(all, i18n.T("other pending pods, of which there are more than Berth plays"))
	}
	return all
}

func (r *reach) isEligible(n *state.NodeInfo) bool {
	return n != nil && slices.ContainsFunc(r.frameworks, func(f *plugins.Framework) bool { return f.EligibleSet().Has(n) })
}

func (r *reach) conflicting() map[*state.PodClass]bool {
	classes := map[*state.PodClass]bool{}
	for _, f := range r.frameworks {
		for members := range f.Conflicting() {
			classes[members.Class] = true
		}
	}
	return classes
}

// isQueued reports whether the default scheduler would try a pending pod, and enough is known to do so too.
func isQueued(snapshot *state.Snapshot, p *state.Pod) bool {
	return p.ByDefaultScheduler() && len(p.Spec.SchedulingGates) == 0 && (!p.HasClaims() || snapshot.Objects.Claim != nil)
}

func couldTake(p *state.Pod, nodes []*state.NodeInfo) bool {
	rules := newNodeRules(&p.Spec)
	return slices.ContainsFunc(nodes, func(n *state.NodeInfo) bool { return rules.admit(n.Object) })
}
