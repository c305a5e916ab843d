package simulate

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
	"berth/internal/scheduling/state"
)

// retriedWithin is twice the seconds after which the scheduler tries a pod again, whatever has happened.
const retriedWithin = 600

// doubts lists what the present pods say against a run that finishes.
func (s *Simulation) doubts(ctx context.Context, u *Update) []i18n.Text {
	if !u.Restarts {
		return s.doubtOfScheduler(ctx)
	}
	// An edit of scheduling keeps the containers of the template before it. One that goes back to ready pods is known to work.
	latest := slices.DeleteFunc(slices.Clone(s.Pods), func(p *state.Pod) bool { return !s.madeFrom(p, &u.Before) && (!p.Ready || s.outdated(p, true)) })
	switch {
	case s.allFailing(s.Pods):
		return []i18n.Text{i18n.T("whether the new pods get ready, since those that run now are not")}
	case s.allFailing(latest):
		return []i18n.Text{i18n.T("whether the new pods get ready, since those of the present template are not")}
	}
	if system := s.untriedSystem(); system != "" {
		return []i18n.Text{i18n.T("whether its images run on %s nodes, which it allows and has no ready pod on", system).
			Or(i18n.T("whether its images run on another operating system, which it allows and has no ready pod on"))}
	}
	return nil
}

func (s *Simulation) madeFrom(p *state.Pod, side *Side) bool {
	return p.Labels.Get(s.Workload.RevisionLabel) == side.Pod.Labels.Get(s.Workload.RevisionLabel)
}

// allFailing reports whether some of the pods run, and none of them is ready, on its way there, or waiting for a volume.
func (s *Simulation) allFailing(pods []*state.Pod) bool {
	failing := false
	for p, n := range s.Snapshot.Bound(pods) {
		if p.Ready && !p.Terminating && !n.Down || p.Starting(s.Snapshot.Objects.Now) {
			return false
		}
		failing = failing || !p.Terminating && !n.Down && (p.Mounted || !s.sharesVolume(p))
	}
	return failing
}

// sharesVolume reports whether a pod on another node has a volume of this one that one node at a time can attach.
func (s *Simulation) sharesVolume(p *state.Pod) bool {
	c := newCluster(s.schedulers, strategy{})
	return c.attachedElsewhere(&pod{Pod: p}) != nil
}

// ProvenSystems lists the operating systems on which the workload has a ready pod.
func (s *Simulation) ProvenSystems() (systems []string) {
	for p, n := range s.Snapshot.Bound(s.Pods) {
		if system := n.Object.Labels[corev1.LabelOSStable]; p.Ready && !slices.Contains(systems, system) {
			systems = append(systems, system)
		}
	}
	return systems
}

// untriedSystem is an operating system that the pods may land on, where those that are ready all run on another.
func (s *Simulation) untriedSystem() string {
	if len(s.Snapshot.Topology(corev1.LabelOSStable).Values) < 2 {
		return ""
	}
	proven := s.ProvenSystems()
	for _, n := range s.Framework.Eligible() {
		if system := n.Object.Labels[corev1.LabelOSStable]; system != "" && len(proven) > 0 && !slices.Contains(proven, system) {
			return system
		}
	}
	return ""
}

// awaitEvictions plays a stalled rollout on to where its pods no longer tolerate the nodes that are down, and are deleted. That
// it then finishes is not definite: the pods of other workloads go at the same time, and compete for the room.
func (s *Simulation) awaitEvictions(ctx context.Context, request *rolloutRequest, result *RolloutResult, occupied state.Bitset) {
	var evicted []*state.Pod
	for p, n := range s.Snapshot.Bound(s.Pods) {
		if n.Down && !p.Terminating && evictsAfter(p.Spec.Tolerations, n.Object.Spec.Taints) != never {
			evicted = append(evicted, p)
		}
	}
	if len(evicted) == 0 {
		return
	}
	s.schedulers.repeat(ctx, false, func(run int) *cluster {
		r := s.roll(ctx, request, strategyFor(run, s.Wanted, occupied))
		for _, stored := range evicted {
			if p := r.cluster.follow(stored); p.active() {
				r.cluster.delete(p)
			}
		}
		r.cluster.settle(ctx)
		result.MayFinish = result.MayFinish || r.syncer.done()
		return r.cluster
	})
	if result.MayFinish {
		result.AwaitsEviction = true
		result.DependsOn = append(result.DependsOn, i18n.T("the eviction of its pods from node %s, which is down, once they no longer tolerate that", evicted[0].Node).
			Or(i18n.T("the eviction of its pods from a node that is down, once they no longer tolerate that")))
	}
}

// doubtOfClaims speaks where a replica's claims are yet to be made, under a quota on claims.
func (s *Simulation) doubtOfClaims() []i18n.Text {
	if !slices.ContainsFunc(s.Snapshot.Objects.Quotas, func(q state.Quota) bool { return q.LimitsClaims }) {
		return nil
	}
	for _, one := range s.replicas {
		for _, m := range one.mounts[len(s.Framework.Volumes().Shared):] {
			if s.Snapshot.Claim(s.Workload.Namespace, m.Name).Phase == state.ClaimMissing {
				return []i18n.Text{i18n.T("whether a ResourceQuota has room for claim %s, which is yet to be made", i18n.Public(m.Name))}
			}
		}
	}
	return nil
}

// doubtOfScheduler speaks where the scheduler has long refused a pod that the default filters let onto a node.
func (s *Simulation) doubtOfScheduler(ctx context.Context) []i18n.Text {
	if !slices.ContainsFunc(s.Pods, func(p *state.Pod) bool {
		return p.Unschedulable != nil && !p.Nominated() && !s.outdated(p, false) && p.Unschedulable.Since.Unix() > 0 &&
			s.Snapshot.Objects.Now-p.Unschedulable.Since.Unix() > retriedWithin
	}) {
		return nil
	}
	if fit, _, _ := s.Diagnose(ctx); len(fit) == 0 { // the caller gives the context's error
		return nil
	}
	return []i18n.Text{i18n.T("why the scheduler refuses a pending pod that the default filters pass; unless a node has only just changed, it has rules that Berth cannot see")}
}
