package plugins

import (
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	volumehelper "k8s.io/component-helpers/storage/volume"

	"berth/internal/i18n"
	"berth/internal/scheduling/state"
)

func (f volumeBinding) reasonKey(n *state.NodeInfo) string {
	c := f.unreachable(n)
	if c.request == nil {
		return c.name
	}
	return c.name + " " + strconv.Itoa(int(c.request.obstacleOn(n)))
}

func (f volumeBinding) reason(n *state.NodeInfo) Reason {
	return Reason{Message: f.message(f.unreachable(n), n)}
}

func (f volumeBinding) message(c *mountedClaim, n *state.NodeInfo) i18n.Text {
	switch c.Phase {
	case state.ClaimMissing:
		return i18n.T("claim %s does not exist", i18n.Public(c.name))
	case state.ClaimDeleting:
		return i18n.T("claim %s is being deleted", i18n.Public(c.name))
	case state.ClaimLost:
		return i18n.T("claim %s has lost its volume", i18n.Public(c.name))
	case state.ClaimWaiting:
		return f.whyNoVolume(c, n)
	case state.ClaimUnbound, state.ClaimImmediate:
		return f.whyUnbound(c, n)
	default:
		return i18n.T("the volume of claim %s cannot be reached from this node", i18n.Public(c.name))
	}
}

// whyUnbound explains a claim that does not wait for its pod.
func (f volumeBinding) whyUnbound(c *mountedClaim, n *state.NodeInfo) i18n.Text {
	if c.Object == nil || c.Class != nil || c.Object.Spec.VolumeName != "" {
		if c.request != nil {
			return f.whyNoVolume(c, n)
		}
		return i18n.T("claim %s is not bound to a volume yet", i18n.Public(c.name))
	}
	switch class := volumehelper.GetPersistentVolumeClaimClass(c.Object); {
	case c.request != nil && len(c.request.groups) > 0:
		return f.whyNoVolume(c, n)
	case class == "":
		return i18n.T("claim %s has no storage class, and no volume is bound to it", i18n.Public(c.name))
	case c.Hidden:
		return i18n.T("the storage class of claim %s does not exist", i18n.Public(c.name))
	default:
		return i18n.T("claim %s asks for the storage class %s, which does not exist", i18n.Public(c.name), i18n.Public(class))
	}
}

// An obstacle is why no volume is provisioned for a node.
type obstacle int

const (
	otherNodeSelected obstacle = iota
	noProvisioner
	outsideTopology
	noCapacity
)

func (p *provisioning) obstacleOn(n *state.NodeInfo) obstacle {
	switch {
	case p.selectedNode != "" && p.selectedNode != n.Name:
		return otherNodeSelected
	case p.class == nil:
		return noProvisioner
	case !p.inTopology.Has(n):
		return outsideTopology
	}
	return noCapacity
}

func (f volumeBinding) whyNoVolume(c *mountedClaim, n *state.NodeInfo) i18n.Text {
	switch c.request.obstacleOn(n) {
	case otherNodeSelected:
		return i18n.T("the volume of claim %s is being made for another node", i18n.Public(c.name))
	case noProvisioner:
		return i18n.T("no free volume that suits claim %s can be reached from this node, and none is made on demand", i18n.Public(c.name))
	case noCapacity:
		return i18n.T("the storage class of claim %s has too little capacity left for this node", i18n.Public(c.name))
	default:
		unnamed := i18n.T("the storage class of claim %s makes no volumes where this node is", i18n.Public(c.name))
		if c.Hidden || f.volumes.storage.ClassesHidden {
			return unnamed
		}
		return i18n.T("the storage class %s of claim %s makes volumes only in %s", i18n.Public(c.Class.Name), i18n.Public(c.name), formatTerms(allowedTopologies(c.Class))).Or(unnamed)
	}
}

func formatTerms(selector *corev1.NodeSelector) string {
	var terms []string
	for _, term := range selector.NodeSelectorTerms {
		var all []string
		for _, r := range term.MatchExpressions {
			all = append(all, state.FormatRequirement(r))
		}
		terms = append(terms, strings.Join(all, ", "))
	}
	return strings.Join(terms, "; ")
}
