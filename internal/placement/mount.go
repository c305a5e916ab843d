package placement

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"berth/internal/i18n"
)

// A mount is a claim and the nodes that can have it.
type mount struct {
	Claim
	name string
	// reach is the nodes that pass VolumeBinding, and set those of them that pass VolumeZone too.
	reach, set hostSet
}

// HasClaims reports whether the pod mounts any volume claim.
func (p *Pod) HasClaims() bool { return len(p.claims)+len(p.ephemeralClaims()) > 0 }

func (p *Pod) ephemeralClaims() []string {
	var names []string
	for _, volume := range p.spec.Volumes {
		if volume.Ephemeral != nil {
			names = append(names, p.Name+"-"+volume.Name)
		}
	}
	return names
}

// mount takes the state to assume for a claim that does not exist.
func (v *volumeFilter) mount(name string, ifMissing claimState) mount {
	claim := Claim{state: claimWaiting}
	if v.Claim != nil {
		var found bool
		if claim, found = v.Claim(v.pod.Namespace, name); !found {
			claim.state = ifMissing
		}
	}
	m := mount{Claim: claim, name: name, reach: v.noHosts()}
	if claim.state == claimBound || claim.state == claimWaiting {
		m.reach = v.remember(claim.affinity, v.reachable)
	}
	m.set = slices.Clone(m.reach)
	if len(claim.zones) > 0 {
		// The empty term keeps this key apart from an affinity that reads the same.
		key := &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchFields: claim.zones}, {}}}
		m.set.intersect(v.remember(key, func(*corev1.NodeSelector) hostSet { return v.hostsWhere(claim.inZone) }))
	}
	return m
}

func (v *volumeFilter) remember(rules *corev1.NodeSelector, find func(*corev1.NodeSelector) hostSet) hostSet {
	if rules == nil {
		return v.allHosts()
	}
	key, _ := rules.Marshal() // generated code that cannot fail
	if v.reaches[string(key)] == nil {
		v.reaches[string(key)] = find(rules)
	}
	return v.reaches[string(key)]
}

// reachable shows a volume's affinity the node's labels and not its name, as the scheduler does.
func (v *volumeFilter) reachable(affinity *corev1.NodeSelector) hostSet {
	set, selector, nameless := v.noHosts(), nodeaffinity.NewLazyErrorNodeSelector(affinity), &corev1.Node{}
	for _, term := range affinity.NodeSelectorTerms {
		for _, h := range v.suspects(term) {
			nameless.ObjectMeta = metav1.ObjectMeta{Labels: h.api.Labels}
			if matches, _ := selector.Match(nameless); matches {
				set.add(h)
			}
		}
	}
	return set
}

// suspects narrows the nodes by index, so that a local volume costs one node and not all.
func (m *Model) suspects(term corev1.NodeSelectorTerm) []*host {
	for _, r := range term.MatchExpressions {
		if r.Operator == corev1.NodeSelectorOpIn {
			var hosts []*host
			for _, value := range r.Values {
				hosts = append(hosts, m.topology(r.Key).having(value)...)
			}
			return hosts
		}
	}
	return m.nodes
}

func (m mount) refusal() i18n.Text {
	switch m.state {
	case claimMissing:
		return i18n.T("claim %s does not exist", m.name)
	case claimDeleting:
		return i18n.T("claim %s is being deleted", m.name)
	case claimLost:
		return i18n.T("claim %s has lost its volume", m.name)
	case claimUnbound:
		return i18n.T("claim %s is not bound to a volume yet", m.name)
	case claimBound, claimWaiting:
	}
	return i18n.T("the volume of claim %s cannot be reached from this node", m.name)
}
