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
type volumeRestrictions struct{ claims []exclusiveClaim }

type exclusiveClaim struct {
	name string
	// stored counts the pods that mount it on the snapshot's nodes.
	stored int
	*claimUsers
}

// claimUsers counts the moves of the pods that mount a claim. moved is those that came to a node, less those that left one.
type claimUsers struct{ moves, moved int }

func (b *binder) usersOf(namespace, claim string) *claimUsers {
	return memo(&b.users, [2]string{namespace, claim}, func([2]string) *claimUsers { return &claimUsers{} })
}

func newVolumeRestrictions(_ context.Context, c *cycleState) filter {
	for _, m := range c.volumes.Shared[:len(c.pod.Claims)] { // the rest are made with the pod
		if m.claim.ReadWriteOncePod {
			claim := exclusiveClaim{name: m.Name, claimUsers: c.binder.usersOf(c.pod.Namespace, m.Name)}
			for range c.snapshot.Bound(c.snapshot.ClaimUsers(c.pod.Namespace, m.Name)) {
				claim.stored++
			}
			c.exclusive = append(c.exclusive, claim)
		}
	}
	if c.exclusive == nil {
		return nil
	}
	slices.SortFunc(c.exclusive, func(a, b exclusiveClaim) int { return strings.Compare(a.name, b.name) })
	return &volumeRestrictions{c.exclusive}
}

func (f *volumeRestrictions) inUse() string {
	for _, claim := range f.claims {
		if claim.stored+claim.moved > 0 {
			return claim.name
		}
	}
	return ""
}

func (f *volumeRestrictions) passes(*state.NodeInfo) bool { return f.inUse() == "" }

func (*volumeRestrictions) reasonKey(*state.NodeInfo) string { return "" }

func (f *volumeRestrictions) reason(*state.NodeInfo) Reason {
	return Reason{Message: i18n.T("claim %s admits one pod, and another has it", i18n.Public(f.inUse()))}
}

func (f *volumeRestrictions) nodeSelectors() []corev1.NodeSelector {
	if f.inUse() != "" {
		return []corev1.NodeSelector{{}}
	}
	return nil
}
