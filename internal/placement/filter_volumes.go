package placement

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
)

// volumeFilter stands for VolumeRestrictions, VolumeBinding and VolumeZone.
type volumeFilter struct {
	*fitter
	// shared is what every replica mounts.
	shared []mount
	// choices holds one list of mounts for each pod that is meant. A node passes if it suits one of them.
	choices [][]mount
	allowed hostSet
	// users counts the pods that mount each shared claim which admits only one.
	users map[string]int
	// reaches is kept by the volume's rules, which the volumes of one zone share.
	reaches map[string]hostSet
}

func newVolumeFilter(f *fitter) *volumeFilter {
	v := &volumeFilter{fitter: f, users: map[string]int{}, reaches: map[string]hostSet{}}
	for _, name := range f.pod.claims {
		m := v.mount(name, claimMissing)
		if v.shared = append(v.shared, m); m.onePod {
			v.users[name] = f.namespace(f.pod.Namespace).claimUsers[name]
		}
	}
	for _, name := range f.pod.ephemeralClaims() {
		v.shared = append(v.shared, v.mount(name, claimWaiting))
	}
	v.choose(v.shared)
	return v
}

func (v *volumeFilter) choose(choices ...[]mount) {
	v.choices, v.allowed = choices, v.noHosts()
	for _, mounts := range choices {
		suited := v.allHosts()
		for _, m := range mounts {
			suited.intersect(m.set)
		}
		v.allowed.unite(suited)
	}
}

func (v *volumeFilter) inUse() string {
	if len(v.users) == 0 {
		return ""
	}
	for _, name := range slices.Sorted(maps.Keys(v.users)) {
		if v.users[name] > 0 {
			return name
		}
	}
	return ""
}

func (v *volumeFilter) passes(h *host) bool { return v.allowed.has(h) && v.inUse() == "" }

func (v *volumeFilter) follow(p *Pod, _ *host, delta int) {
	for _, name := range p.claims {
		if _, exclusive := v.users[name]; exclusive && p.Namespace == v.pod.Namespace {
			v.users[name] += delta
		}
	}
}

// obstacle is the first mount that a node fails: by binding if there is one, else by zone.
func (v *volumeFilter) obstacle(h *host) (m mount, byZone bool) {
	mounts := v.choices[0]
	if at := slices.IndexFunc(mounts, func(m mount) bool { return !m.reach.has(h) }); at >= 0 {
		return mounts[at], false
	}
	return mounts[slices.IndexFunc(mounts, func(m mount) bool { return !m.set.has(h) })], true
}

func (v *volumeFilter) cause(h *host) string {
	if v.inUse() != "" {
		return ""
	}
	m, byZone := v.obstacle(h)
	if byZone {
		return "/" + m.name
	}
	return m.name
}

func (v *volumeFilter) explain(h *host) Rejection {
	if name := v.inUse(); name != "" {
		return Rejection{Rule: "VolumeRestrictions", Detail: i18n.T("claim %s admits one pod, and another has it", name)}
	}
	m, byZone := v.obstacle(h)
	if byZone {
		return Rejection{Rule: "VolumeZone", Detail: i18n.T("the volume of claim %s is in another zone or region", m.name)}
	}
	return Rejection{Rule: "VolumeBinding", Detail: m.refusal()}
}

func (v *volumeFilter) demands() []corev1.NodeSelector {
	if v.inUse() != "" {
		return []corev1.NodeSelector{{}}
	}
	var all []corev1.NodeSelector
	for _, m := range v.choices[0] {
		if m.state != claimBound && m.state != claimWaiting {
			return []corev1.NodeSelector{{}}
		}
		if m.affinity != nil {
			all = append(all, *m.affinity)
		}
		for _, r := range m.zones {
			all = append(all, allOf(oneOf(zoneLabels[r.Key], r.Values...)))
		}
	}
	return all
}
