package simulate

import (
	"slices"

	"berth/internal/scheduling/state"
)

// kubelets starts and stops the pods of all nodes.
type kubelets struct {
	starting, terminating []*pod
	// blocked are starting, and wait for another pod to go.
	blocked []*pod
	// holders has the pods that have had each volume that one node at a time can attach, by namespace and claim.
	holders map[[2]string][]*pod
}

// stopPods reports whether any pod was terminating. One on a node that is down stays so.
func (c *cluster) stopPods() bool {
	k := &c.kubelets
	pods := take(&c.strategy, &k.terminating)
	if len(pods) == 0 {
		return false
	}
	for _, p := range pods {
		if p.node != nil && p.node.Down {
			c.quotas.release(p.PodClass) // once its grace period is over
		} else if !c.replacements.keeps(p) {
			c.remove(p)
		}
	}
	k.starting, k.blocked = append(k.starting, k.blocked...), nil
	return true
}

// startPods reports whether any pod was starting.
func (c *cluster) startPods() bool {
	k := &c.kubelets
	pods := take(&c.strategy, &k.starting)
	for _, p := range pods {
		switch {
		case p.phase != starting:
		case p.node.Down:
			c.waited = true
			c.setPhase(p, unready)
		case slices.ContainsFunc(p.victims, func(victim *pod) bool { return victim.phase != gone }) || c.attachedElsewhere(p) != nil:
			c.waited, k.blocked = true, append(k.blocked, p)
		default:
			for _, claim := range c.singleNodeClaims(p) {
				k.holders[claim] = append(k.holders[claim], p)
			}
			if p.failing {
				c.setPhase(p, unready)
			} else {
				c.setPhase(p, ready)
			}
		}
	}
	return len(pods) > 0
}

// An Attachment is a volume that a pod holds on its node, and that no other node can have meanwhile.
type Attachment struct {
	Claim  string
	Holder *state.Pod
}

// attachedElsewhere gives a volume of the pod that another node has, or nil.
func (c *cluster) attachedElsewhere(p *pod) *Attachment {
	for _, claim := range c.singleNodeClaims(p) {
		for _, holder := range c.holdersOf(claim) {
			if holder.phase != gone && holder.Node != p.Node {
				return &Attachment{claim[1], holder.Pod}
			}
		}
	}
	return nil
}

// followWaiting lets the pods start that wait for a volume of a stored pod, which is about to go.
func (c *cluster) followWaiting(holder *pod) {
	for _, claim := range c.singleNodeClaims(holder) {
		for _, user := range c.snapshot.ClaimUsers(claim[0], claim[1]) {
			if !user.Mounted {
				c.followStarting(user)
			}
		}
	}
}

// followStarting lets a pod get ready that has a node, and that the run has had no cause to follow.
func (c *cluster) followStarting(stored *state.Pod) {
	if c.followed[stored] == nil && !stored.Terminating && c.snapshot.NodeOf(stored) != nil {
		c.follow(stored).failing = c.willFail(stored, stored.PodClass)
	}
}

func (c *cluster) holdersOf(claim [2]string) []*pod {
	k := &c.kubelets
	if k.holders == nil {
		k.holders = map[[2]string][]*pod{}
	}
	if _, known := k.holders[claim]; !known {
		var holders []*pod
		for _, user := range c.snapshot.ClaimUsers(claim[0], claim[1]) {
			if user.Mounted {
				holders = append(holders, c.follow(user))
			}
		}
		k.holders[claim] = holders
	}
	return k.holders[claim]
}

func (c *cluster) singleNodeClaims(p *pod) (claims [][2]string) {
	for _, name := range p.Claims {
		if c.claim(p.Namespace, name).SingleNode {
			claims = append(claims, [2]string{p.Namespace, name})
		}
	}
	return claims
}
