package simulate

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"

	"berth/internal/scheduling/state"
)

// revisionHealth counts the pods of one template that are ready, and those that are failing.
type revisionHealth struct{ ready, failing int }

// willFail reports whether a pod of this class, which is the stored one or replaces it, will not get ready on any node.
// Several failing pods and no ready one, or the first of a later revision, show a fault of the template. With less to go by, it may or may not.
func (c *cluster) willFail(stored *state.Pod, class *state.PodClass) bool {
	if stored.Ready && class == stored.PodClass {
		return false
	}
	health := c.healthOf(class)
	if health.ready > 0 {
		return class == stored.PodClass && !c.strategy.heals && c.isFailing(stored)
	}
	return health.failing > 1 || health.failing == 1 && class != stored.PodClass || !c.strategy.heals
}

func (c *cluster) healthOf(class *state.PodClass) revisionHealth {
	health, known := c.replacements.revisions[class]
	if known {
		return health
	}
	revision := class.Labels.Get(appsv1.StatefulSetRevisionLabel)
	for members := range c.snapshot.OwnedBy(class.Namespace, class.Owner) {
		if members.Class.Labels.Get(appsv1.StatefulSetRevisionLabel) != revision {
			continue
		}
		for _, p := range members.Pods {
			health.ready, health.failing = health.ready+tally(false, p.Ready), health.failing+tally(false, c.isFailing(p))
		}
	}
	if c.replacements.revisions == nil {
		c.replacements.revisions = map[*state.PodClass]revisionHealth{}
	}
	c.replacements.revisions[class] = health
	return health
}

func (c *cluster) rolloutIsFailing(of *state.Pod) bool {
	if controller := c.snapshot.ControllerOf(of.PodClass); controller == nil || !controller.Rolling {
		return false
	}
	for members := range c.snapshot.OwnedBy(of.Namespace, of.Workload().Owner()) {
		if slices.ContainsFunc(members.Pods, c.isFailing) {
			return true
		}
	}
	return false
}

// isFailing reports whether a stored pod is not ready, though its node and its volumes would let it be.
func (c *cluster) isFailing(p *state.Pod) bool {
	if p.Ready || p.Terminating || p.Starting(c.snapshot.Objects.Now) {
		return false
	}
	n := c.snapshot.NodeOf(p)
	if n == nil && c.replacements.before != nil {
		n = c.replacements.before.NodeOf(p)
	}
	return n != nil && !n.Down && (p.Mounted || len(p.Claims) == 0 || c.attachedElsewhere(&pod{Pod: p}) == nil)
}
