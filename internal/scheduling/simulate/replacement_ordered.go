package simulate

import (
	"strconv"
	"strings"

	"berth/internal/scheduling/state"
)

// An orderedSet is a StatefulSet that makes no pod until all those before it are ready.
type orderedSet struct {
	// first and end bound the ordinals that it wants.
	first, end int
	// pods has the latest of each ordinal, and waiting those that are yet to be made.
	pods, waiting map[int]*pod
}

// orderedSet is nil for a pod of any other controller.
func (c *cluster) orderedSet(origin *state.Pod, controller *state.Controller) *orderedSet {
	if controller == nil || !controller.Ordered || !isWanted(origin, controller) {
		return nil
	}
	if set := c.replacements.ordered[controller]; set != nil {
		return set
	}
	set := &orderedSet{first: controller.FirstOrdinal, end: controller.FirstOrdinal + controller.Scale, pods: map[int]*pod{}, waiting: map[int]*pod{}}
	for members := range c.snapshot.OwnedBy(origin.Namespace, origin.Owner) {
		for _, stored := range members.Pods {
			if ordinal, err := strconv.Atoi(ordinalOf(stored.Name)); err == nil {
				set.pods[ordinal] = c.follow(stored)
			}
		}
	}
	if c.replacements.ordered == nil {
		c.replacements.ordered = map[*state.Controller]*orderedSet{}
	}
	c.replacements.ordered[controller] = set
	return set
}

func (set *orderedSet) await(c *cluster, successor *pod) {
	ordinal, _ := strconv.Atoi(ordinalOf(successor.origin.Name)) // orderedSet has read it
	set.waiting[ordinal] = successor
	set.sync(c)
}

func (set *orderedSet) sync(c *cluster) {
	if len(set.waiting) == 0 {
		return
	}
	if ordinal := set.firstUnready(c); set.waiting[ordinal] != nil {
		set.pods[ordinal] = set.waiting[ordinal]
		delete(set.waiting, ordinal)
		c.createOrWait(set.pods[ordinal])
	}
}

func (set *orderedSet) firstUnready(c *cluster) int {
	for ordinal := set.first; ; ordinal++ {
		p := set.pods[ordinal]
		// A pod on a lost node may pass for ready until the garbage collector comes to it.
		stale := p != nil && (c.strategy.racing || c.replacements.notYetLost) && p.phase == terminating && p.node == nil && p.Ready
		if !p.isReady() && !stale {
			return ordinal
		}
	}
}

// resume lets a pod's set go on, now that the pod is ready.
func (c *cluster) resume(p *pod) {
	if p.origin == nil || p.Owner.Kind != "StatefulSet" {
		return
	}
	if set := c.orderedSet(p.origin, c.snapshot.ControllerOf(p.origin.PodClass)); set != nil {
		set.sync(c)
		set.grow(c, p.origin)
	}
}

// grow makes the next pod if its ordinal has had none, like one of the others.
func (set *orderedSet) grow(c *cluster, like *state.Pod) {
	ordinal := set.firstUnready(c)
	if ordinal >= set.end || set.pods[ordinal] != nil || set.waiting[ordinal] != nil {
		return
	}
	origin, unprovisioned := c.withOrdinal(like, ordinal)
	if c.waited = true; unprovisioned && !c.strategy.provisions {
		return
	}
	next := &pod{template: successorOf(c.snapshot, origin), origin: origin}
	if next.failing = c.willFail(origin, next.template.PodClass); c.create(next) {
		set.pods[ordinal] = next
	}
}

// withOrdinal gives a pod like this one, with another ordinal's name and claims. It leaves out those that do not exist yet, and says so.
func (c *cluster) withOrdinal(like *state.Pod, ordinal int) (p *state.Pod, unprovisioned bool) {
	p = &state.Pod{PodClass: like.PodClass, Name: like.Owner.Name + "-" + strconv.Itoa(ordinal)}
	for _, claim := range like.Claims {
		if template, own := strings.CutSuffix(claim, "-"+like.Name); own {
			claim = template + "-" + p.Name
		}
		if c.claim(p.Namespace, claim).Phase == state.ClaimMissing {
			unprovisioned = true
		} else {
			p.Claims = append(p.Claims, claim)
		}
	}
	return p, unprovisioned
}

// awaited gives the pod that a successor waits for, or nil if its ordinal has none.
func (c *cluster) awaited(successor *pod) *state.Pod {
	set := c.replacements.ordered[c.snapshot.ControllerOf(successor.origin.PodClass)]
	if p := set.pods[set.firstUnready(c)]; p != nil {
		return p.origin
	}
	return nil
}
