package simulate

import (
	"context"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth/internal/kinds"
	"berth/internal/scheduling/state"
)

// notReplaced is no phase that a pod comes to.
const notReplaced = gone + 1

// replacedAt gives the phase of a deleted pod at which its controller makes another, for any node.
func replacedAt(class *state.PodClass) phase {
	switch {
	case class.Owner.Kind == "" || class.StaysOnNode():
		return notReplaced
	case class.Owner.Kind == "StatefulSet":
		return gone
	}
	return terminating
}

func isReplaced(class *state.PodClass) bool { return replacedAt(class) != notReplaced }

// unbound gives a pod like this one, as the scheduler is first given it.
func unbound(p *state.Pod) *state.Pod {
	return &state.Pod{PodClass: p.PodClass, Name: p.Name, Claims: p.Claims}
}

// replacements plays the controllers of the workloads that are not being rolled out.
type replacements struct {
	// before is the cluster with the nodes that have been lost, if any have.
	before *state.Snapshot
	// notYetLost is set while those nodes are still there. kept has the pods on them that have been followed by then.
	notYetLost bool
	kept       map[*pod]bool
	ordered    map[*state.Controller]*orderedSet
	jobs       map[*state.Controller]*job
	// revisions has the health of each class's revision, as it was at the start.
	revisions map[*state.PodClass]revisionHealth
}

// replace makes the successor of a pod that has been deleted, if its controller does.
func (c *cluster) replace(p *pod) {
	if p.origin == nil {
		c.createOrWait(&pod{template: p.template})
		return
	}
	controller := c.snapshot.ControllerOf(p.origin.PodClass)
	if p.stored != nil && (p.stored.Terminating && !isWanted(p.stored, controller) || isCondemned(p.stored, controller)) {
		return
	}
	successor := &pod{template: successorOf(c.snapshot, p.origin), origin: p.origin}
	successor.failing = c.willFail(p.origin, successor.template.PodClass)
	if controller != nil && controller.Retries != nil && !c.retry(controller, successor) {
		return
	}
	if set := c.orderedSet(p.origin, controller); set != nil {
		set.await(c, successor)
	} else {
		c.createOrWait(successor)
	}
}

// isWanted tells a StatefulSet's pod that is being made again from one that is scaled away.
func isWanted(p *state.Pod, controller *state.Controller) bool {
	ordinal, err := strconv.Atoi(ordinalOf(p.Name))
	return err == nil && controller != nil && ordinal >= controller.FirstOrdinal && ordinal < controller.FirstOrdinal+controller.Scale
}

// isCondemned reports whether a StatefulSet has been scaled below a pod that it has yet to delete.
func isCondemned(p *state.Pod, controller *state.Controller) bool {
	return p.Owner.Group == "apps" && p.Owner.Kind == "StatefulSet" && controller != nil && !isWanted(p, controller)
}

// successorOf gives the pod that a controller makes in place of one, as the scheduler is first given it.
func successorOf(snapshot *state.Snapshot, p *state.Pod) *state.Pod {
	successor := unbound(p)
	controller := snapshot.ControllerOf(p.PodClass)
	if controller == nil {
		return successor
	}
	if controller.NodeName == p.Node {
		successor.Node = controller.NodeName
	}
	if controller.Updated != nil && controller.Updated.Replaces(p) {
		successor.PodClass = controller.Updated.Pod.PodClass
	}
	return successor
}

func (c *cluster) createOrWait(successor *pod) {
	if c.strategy.racing && len(c.quotas.waiting) > 0 && c.strategy.random.IntN(2) == 0 {
		c.createRefused() // another controller may be quicker
	}
	if !c.create(successor) {
		c.waited, c.quotas.waiting = true, append(c.quotas.waiting, successor)
	}
}

// evict deletes a pod of the snapshot. The pod garbage collector has done so for one whose node is gone.
func (c *cluster) evict(stored *state.Pod) {
	p := c.follow(stored)
	if p.node != nil {
		c.delete(p)
		return
	}
	if c.replacements.kept[p] {
		c.kubelets.terminating = append(c.kubelets.terminating, p)
	}
	if replacedAt(p.PodClass) == terminating && !stored.Terminating {
		c.replace(p)
	}
}

// settleBeforeLoss lets pods take the added nodes, while those of the lost ones stay as they were.
func (c *cluster) settleBeforeLoss(ctx context.Context) {
	c.replacements.notYetLost, c.replacements.kept = c.replacements.before != nil, map[*pod]bool{}
	c.settle(ctx)
	c.replacements.notYetLost = false
}

// keeps reports whether a pod that is about to stop is on a node which has yet to be lost. It then stays until it is evicted.
func (r *replacements) keeps(p *pod) bool {
	if !r.notYetLost || p.node != nil || p.stored == nil || r.before.NodeOf(p.stored) == nil {
		return false
	}
	r.kept[p] = true
	return true
}

// pinnedNode names the node of a DaemonSet's pod, which its affinity holds while it is pending.
func pinnedNode(p *state.Pod) string {
	for _, term := range state.RequiredNodeTerms(&p.Spec) {
		for _, r := range term.MatchFields {
			if p.Node == "" && r.Key == metav1.ObjectNameField && len(r.Values) == 1 {
				return r.Values[0]
			}
		}
	}
	return p.Node
}

// RunPods simulates so many more pods like this one, beside all that there are.
func RunPods(ctx context.Context, snapshot *state.Snapshot, p *state.Pod, count int) (*Simulation, error) {
	// No pod has an empty name.
	w := &Workload{Owner: kinds.Owner{Kind: "Pod"}, Namespace: p.Namespace, Controller: onDemand{}}
	return Run(ctx, snapshot, w, &Side{Pod: p, Template: &p.Spec, Replicas: count, Style: kinds.Never})
}
