package placement

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// A filter is one of the scheduler's, prepared for one pod.
type filter interface {
	passes(*host) bool
	// cause is equal for two failing nodes if, and only if, one explanation serves both.
	cause(*host) string
	explain(*host) Rejection
}

// A follower is a filter whose verdicts depend on where other pods are.
type follower interface {
	// follow notes that a pod has come to a node (+1) or left it (-1).
	follow(p *Pod, h *host, delta int)
}

// A demander is a filter that a node yet to be made would have to meet by its labels.
type demander interface {
	demands() []corev1.NodeSelector
}

// A fitter judges nodes for one pod. Pods can be moved in it without touching the model.
type fitter struct {
	*scene
	pod *Pod
	// template is the pod spec as written. Only what stands in it can be fixed by an edit.
	template *corev1.PodSpec

	// fixed filters look at the node alone, and moving ones at its pods too. Both are in the scheduler's order.
	fixed, moving []filter
	followers     []follower
	eligible      []*host
	isEligible    hostSet
	// absent is the nominated pods that hold no room, because they are the ones being placed.
	absent map[*Pod]bool

	taints    *taintFilter
	affinity  *nodeAffinityFilter
	ports     *portFilter
	resources *resourceFilter
	volumes   *volumeFilter
	repulsion *antiAffinityFilter
	symmetry  *symmetryFilter
}

// newFitter prepares the filters. A pod that is pinned to each node in turn, as a DaemonSet's is,
// is spread over that node alone.
func (s *scene) newFitter(pod *Pod, template *corev1.PodSpec, pinned bool) *fitter {
	f := &fitter{scene: s, pod: pod, template: template}
	f.taints, f.affinity = newTaintFilter(pod), newNodeAffinityFilter(f)
	f.fixed = []filter{newUnschedulableFilter(pod), nodeNameFilter(pod.Node), f.taints, f.affinity}
	f.isEligible = s.hostsWhere(func(h *host) bool { return firstFailing(f.fixed, h) == nil })
	f.eligible = where(s.nodes, f.isEligible.has)

	f.ports, f.resources, f.volumes = newPortFilter(pod), newResourceFilter(f), newVolumeFilter(f)
	f.repulsion, f.symmetry = &antiAffinityFilter{}, &symmetryFilter{}
	f.moving = []filter{f.ports, f.resources}
	// A pod that names its node never meets the scheduler: only the kubelet's checks remain.
	if pod.Node == "" {
		f.moving = append(f.moving, f.volumes)
	}
	if pod.Node == "" && !s.SomePods {
		f.repulsion, f.symmetry = newAntiAffinityFilter(f), newSymmetryFilter(f)
		f.moving = append(f.moving, newSpreadFilter(f, pinned), newAffinityFilter(f), f.repulsion, f.symmetry)
	}
	for _, one := range f.moving {
		if follows, ok := one.(follower); ok {
			f.followers = append(f.followers, follows)
		}
	}
	return f
}

func firstFailing(filters []filter, h *host) filter {
	for _, one := range filters {
		if !one.passes(h) {
			return one
		}
	}
	return nil
}

func (f *fitter) move(p *Pod, h *host, delta int) {
	for _, one := range f.followers {
		one.follow(p, h, delta)
	}
}

func (f *fitter) moveAll(pods []*Pod, delta int) {
	for p, h := range f.bound(pods) {
		f.move(p, h, delta)
	}
}

// judge calls failed with the first filter that a node fails, in the state in which it failed.
// Like the scheduler, it wants the node to pass both with and without the pods nominated for it.
func (f *fitter) judge(h *host, failed func(filter)) bool {
	if !f.isEligible.has(h) {
		failed(firstFailing(f.fixed, h))
		return false
	}
	passes := func() bool {
		failing := firstFailing(f.moving, h)
		if failing != nil {
			failed(failing)
		}
		return failing == nil
	}
	if len(h.nominees) > 0 && f.pod.Node == "" {
		f.moveNominees(h, 1)
		passed := passes()
		f.moveNominees(h, -1)
		return passed && passes()
	}
	return passes()
}

func (f *fitter) fits(h *host) bool { return f.judge(h, func(filter) {}) }

func (f *fitter) moveNominees(h *host, delta int) {
	for _, p := range h.nominees {
		if p.priority() >= f.pod.priority() && !f.absent[p] {
			f.move(p, h, delta)
		}
	}
}

// full reports whether a node can take no more until a pod leaves that very node.
func (f *fitter) full(h *host) bool {
	return !f.resources.passes(h) || !f.ports.passes(h) || f.repulsion.barsNode(h) || f.symmetry.barsNode(h)
}

// sort divides the nodes into those that fit and those that do not, the largest group first.
func (f *fitter) sort() (fit []*host, rejected []Rejection) {
	type group struct {
		filter
		cause string
	}
	groups := map[group]int{}
	for _, h := range f.nodes {
		if f.judge(h, func(failing filter) {
			key := group{failing, failing.cause(h)}
			if _, found := groups[key]; !found {
				groups[key] = len(rejected)
				rejected = append(rejected, failing.explain(h))
			}
			r := &rejected[groups[key]]
			if r.Count++; r.Count <= f.Limit {
				r.Nodes = append(r.Nodes, h.name)
			}
		}) {
			fit = append(fit, h)
		}
	}
	slices.SortStableFunc(rejected, func(a, b Rejection) int { return cmp.Compare(b.Count, a.Count) })
	return fit, rejected
}
