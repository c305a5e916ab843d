package simulate

import "berth/internal/scheduling/state"

// A job counts each pod that it loses as a failure.
type job struct {
	successors []*pod
	failed     bool
}

// retry reports whether a Job makes one more pod. Past its backoffLimit it fails, and deletes those that it has.
func (c *cluster) retry(controller *state.Controller, successor *pod) bool {
	if c.replacements.jobs == nil {
		c.replacements.jobs = map[*state.Controller]*job{}
	}
	if c.replacements.jobs[controller] == nil {
		c.replacements.jobs[controller] = &job{}
	}
	j := c.replacements.jobs[controller]
	if len(j.successors) < *controller.Retries {
		j.successors = append(j.successors, successor)
		return true
	}
	if j.failed {
		return false
	}
	j.failed = true
	for members := range c.snapshot.OwnedBy(successor.origin.Namespace, successor.origin.Owner) {
		for _, stored := range members.Pods {
			c.delete(c.follow(stored))
		}
	}
	for _, p := range j.successors {
		if p.Pod != nil {
			c.delete(p)
		}
	}
	return false
}

func (c *cluster) jobHasFailed(origin *state.Pod) bool {
	j := c.replacements.jobs[c.snapshot.ControllerOf(origin.PodClass)]
	return j != nil && j.failed
}
