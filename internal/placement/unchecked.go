package placement

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
)

// unchecked names what applies to the pod and was not evaluated.
func (t *trial) unchecked() []i18n.Text {
	spec := &t.pod.spec
	notes := slices.Clone(t.Unchecked)
	note := func(applies bool, text i18n.Text) {
		if applies {
			notes = append(notes, text)
		}
	}
	note(t.SomePods, i18n.T("Berth cannot list all pods, so NodePorts and NodeResourcesFit count only those it sees, and PodTopologySpread and InterPodAffinity are not evaluated"))
	note(spec.SchedulerName != "" && spec.SchedulerName != corev1.DefaultSchedulerName,
		i18n.T("another scheduler, %s, places this pod; these are the filters of the default scheduler", spec.SchedulerName))
	note(len(spec.SchedulingGates) > 0, i18n.T("scheduling gates hold the pod back, and whoever lifts them may narrow its nodes"))
	note(len(spec.ResourceClaims) > 0, i18n.T("device claims (DynamicResources) are not evaluated"))
	note(t.mayPreempt(), i18n.T("preemption is not evaluated: the pod may displace pods of lower priority"))
	note(t.NamespaceLabels == nil && t.selectsNamespaces(), i18n.T("Berth cannot list namespaces, so a namespaceSelector matches by name alone"))
	note(t.PoolsUnknown, i18n.T("an autoscaler runs whose pools are unknown, and it may add a node; declare its pools in Berth's config"))
	return append(notes, t.uncheckedVolumes()...)
}

func (t *trial) mayPreempt() bool {
	if policy := t.pod.spec.PreemptionPolicy; policy != nil && *policy == corev1.PreemptNever {
		return false
	}
	for priority := range t.priorities {
		if priority < t.pod.priority() {
			return true
		}
	}
	return t.pod.priority() > 0
}

func (t *trial) selectsNamespaces() bool {
	byLabel := func(term podTerm) bool { return term.NamespaceSelector != nil && !term.namespaces.Empty() }
	return slices.ContainsFunc(t.repellers.suspects(t.pod), func(r repeller) bool { return byLabel(r.term()) }) ||
		slices.ContainsFunc(slices.Concat(t.pod.repels, newPodTerms(requiredAttractions(&t.pod.spec))), byLabel)
}

func (t *trial) uncheckedVolumes() []i18n.Text {
	mounts := slices.Clone(t.volumes.shared)
	for _, s := range t.seats {
		mounts = append(mounts, s.mounts...)
	}
	var notes []i18n.Text
	if len(mounts) > 0 && t.Claim == nil {
		notes = append(notes, i18n.T("Berth cannot read volume claims, so where their volumes are is not evaluated"))
	} else if slices.ContainsFunc(mounts, func(m mount) bool { return m.state == claimWaiting }) {
		notes = append(notes, i18n.T("unbound volumes are not evaluated: their storage class may rule out nodes"))
	}
	if len(mounts)+len(t.pod.spec.Volumes) > 0 {
		notes = append(notes, i18n.T("limits on attaching volumes to a node are not evaluated"))
	}
	return notes
}
