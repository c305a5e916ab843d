package plugins

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
	"berth/internal/scheduling/state"
)

// volumeRestrictions wants no other pod to have a claim that is ReadWriteOncePod.
type volumeRestrictions struct {
	binder *binder
	// claims is in order.
	claims []exclusiveClaim
}

// An exclusiveClaim has its namespace and name, and the number of pods that mount it on the snapshot's nodes.
type exclusiveClaim struct {
	key   [2]string
	users int
}

func newVolumeRestrictions(_ context.Context, c *cycleState) filter {
	var claims []exclusiveClaim
	for _, m := range c.volumes.Shared[:len(c.pod.Claims)] { // the rest are made with the pod
		if m.claim.ReadWriteOncePod {
			claim := exclusiveClaim{key: [2]string{c.pod.Namespace, m.Name}}
			for range c.snapshot.Bound(c.snapshot.ClaimUsers(c.pod.Namespace, m.Name)) {
				claim.users++
			}
			claims = append(claims, claim)
		}
	}
	if claims == nil {
		return nil
	}
	slices.SortFunc(claims, func(a, b exclusiveClaim) int { return strings.Compare(a.key[1], b.key[1]) })
	return &volumeRestrictions{c.binder, claims}
}

func (f *volumeRestrictions) inUse() string {
	for _, claim := range f.claims {
		if claim.users+f.binder.movedUsers[claim.key] > 0 {
			return claim.key[1]
		}
	}
	return ""
}

func (f *volumeRestrictions) passes(*state.NodeInfo) bool { return f.inUse() == "" }

func (*volumeRestrictions) reasonKey(*state.NodeInfo) string { return "" }

func (f *volumeRestrictions) reason(*state.NodeInfo) Reason {
	return Reason{Message: i18n.T("claim %s admits one pod, and another has it", f.inUse())}
}

func (f *volumeRestrictions) nodeSelectors() []corev1.NodeSelector {
	if f.inUse() != "" {
		return []corev1.NodeSelector{{}}
	}
	return nil
}
