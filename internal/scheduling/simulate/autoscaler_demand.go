package simulate

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/scheduling/plugins"
	"berth/internal/scheduling/provision"
	"berth/internal/scheduling/state"
)

// A demand is so many pods like one, for which there is no node. An upcoming pod has only its template and mounts.
type demand struct {
	pod   *pod
	count int
}

// These bound the work of one round.
const maxPodsOnNewNode, maxDomains, maxNewNodes = 110, 16, 5000

// pendingPods lists those that a run has made, and that have found no node.
func (c *cluster) pendingPods() (all []demand) {
	for _, p := range c.order {
		if p.phase == pending && p.stored == nil {
			all = append(all, demand{p, 1})
		}
	}
	return all
}

// groupDemands joins those that the same nodes would suit. The pending ones come first.
func groupDemands(ctx context.Context, c *cluster, pending, upcoming []demand) (all []demand) {
	at := map[groupKey]int{}
	for _, d := range slices.Concat(pending, upcoming) {
		s := c.schedulerOf(ctx, d.pod)
		key := groupKey{scheduler: s, volumes: s.allowed.Key()}
		if i, known := at[key]; known {
			all[i].count += d.count
		} else {
			at[key], all = len(all), append(all, d)
		}
	}
	return all
}

// serve adds nodes for a demand, alike in each domain that its pods may be spread over.
func (a *autoscaler) serve(f *plugins.Framework, d demand) {
	domains := a.domains(f, d.count)
	a.divided = a.divided || len(domains) > 1
	_, perNode := f.Spreading()
	for _, selectors := range domains {
		left := (d.count + len(domains) - 1) / len(domains)
		for left > 0 && len(a.nodes) < maxNewNodes {
			offer, pods := a.largest(f.Pod(), selectors, min(left, perNode, maxPodsOnNewNode))
			if offer == nil {
				break
			}
			for first := true; first || left >= pods && offer.Affordable() && len(a.nodes) < maxNewNodes; first = false {
				a.launch(offer)
				left -= pods
			}
		}
	}
}

// domains gives the selectors for a new node in each. The first takes the pod as pods stand now; if none does, there are none.
func (a *autoscaler) domains(f *plugins.Framework, pods int) (all [][]corev1.NodeSelector) {
	keys, _ := f.Spreading()
	selectors := f.NodeSelectors()
	var seen []string
	for len(all) < maxDomains {
		offer := a.offer(f.Pod(), selectors, 1)
		if offer == nil {
			break
		}
		if len(keys) == 0 || offer.Labels[keys[0]] == "" {
			return append(all, selectors)
		}
		value := offer.Labels[keys[0]]
		all, seen = append(all, append(selectors, state.AllOf(state.In(keys[0], value)))), append(seen, value)
		if a.frugal && len(all) == pods {
			break
		}
		selectors = append(f.LastingSelectors(), state.AllOf(state.Exists(keys[0]), state.NotIn(keys[0], slices.Clone(seen)...)))
	}
	return all
}

// largest gives a node for as many of the pods as one can take. One large node takes less of a limit than several small ones.
func (a *autoscaler) largest(p *state.Pod, selectors []corev1.NodeSelector, most int) (best *provision.Offer, pods int) {
	for try := most; pods < most; try = (pods + most + 1) / 2 {
		if offer := a.offer(p, selectors, try); offer != nil {
			best, pods = offer, try
		} else {
			most = try - 1
		}
	}
	return best, pods
}

func (a *autoscaler) offer(p *state.Pod, selectors []corev1.NodeSelector, pods int) *provision.Offer {
	requests := state.Resources{}.Plus(p.Requests, pods)
	for _, pool := range a.pools {
		if !pool.Serves(p.Spec.Tolerations) {
			continue
		}
		if offer := pool.Offer(selectors, requests); offer != nil {
			return offer
		}
	}
	return nil
}
