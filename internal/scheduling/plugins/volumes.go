package plugins

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth/internal/scheduling/state"
)

// Volumes is what the volume filters share: the claims that the pod is judged with. A
// StatefulSet's replicas differ in these alone, so one Framework serves them all.
type Volumes struct {
	// Shared is what every replica mounts: the pod's claims, then its ephemeral volumes.
	Shared []Mount

	*binder
	pod *state.Pod
	// replicas is the mounts in use. A failing node is explained by the first.
	replicas [][]Mount
	// allowed is worked out when it is first asked for, into buffer unless it is every node.
	allowed, buffer state.Bitset
	// bound is true if the first replica's claims all had their volumes when it came into use.
	bound bool
	// claims has each claim that was mounted.
	claims []*mountedClaim
	limits *nodeVolumeLimits
}

// A Mount is a claim of a pod.
type Mount struct {
	Name  string
	claim *mountedClaim
	// order is its place among the pod's volumes. A replica's own claims have 0, since controllers put those first.
	order int
}

// A mountedClaim is a claim as it stands in the simulation, and the nodes that can have it.
type mountedClaim struct {
	state.Claim
	name string
	// ephemeral is true if each pod gets a new claim like this one.
	ephemeral bool
	// reachable is the nodes that pass VolumeBinding, and inZone those that pass VolumeZone.
	reachable, inZone state.Bitset
	// request is set, and reachable is every node, while the claim is still to be given a volume.
	request *volumeRequest
}

func newVolumes(b *binder, pod *state.Pod) *Volumes {
	v := &Volumes{binder: b, pod: pod}
	for i, name := range pod.Claims {
		v.share(v.Mount(name), 2*i+2)
	}
	after := pod.ClaimsAfter
	for i := range pod.Spec.Volumes {
		if volume := &pod.Spec.Volumes[i]; volume.Ephemeral != nil {
			v.share(v.mountEphemeral(volume), 2*max(len(pod.Claims)-after[0], 0)+1)
			after = after[1:]
		}
	}
	v.Use(v.Shared)
	return v
}

func (v *Volumes) share(m Mount, order int) {
	m.order = order
	v.Shared = append(v.Shared, m)
}

// Mount looks up a claim that nothing makes if it is missing.
func (v *Volumes) Mount(name string) Mount {
	return v.mount(name, v.snapshot.Claim(v.pod.Namespace, name))
}

// MountOwn looks up a claim of one replica, which its controller makes from a template if it is missing.
// The template is nil if it is unknown.
func (v *Volumes) MountOwn(name string, template *corev1.PersistentVolumeClaimTemplate) Mount {
	claim := v.snapshot.Claim(v.pod.Namespace, name)
	if claim.Phase == state.ClaimMissing || claim.Phase == state.ClaimDeleting {
		claim = v.newClaim(v.pod.Namespace, name, template)
	}
	return v.mount(name, claim)
}

// mountEphemeral gives a pod that waits for a node the claim that it has already. Any other pod gets a new one.
func (v *Volumes) mountEphemeral(volume *corev1.Volume) Mount {
	if p := v.snapshot.Pod(v.pod.Namespace, v.pod.Name); p != nil && p.Node == v.pod.Node && p.Created == v.pod.Created {
		return v.MountOwn(p.EphemeralClaim(volume), volume.Ephemeral.VolumeClaimTemplate)
	}
	c := &mountedClaim{name: volume.Name, ephemeral: true}
	v.setClaim(c, v.newClaim(v.pod.Namespace, v.pod.EphemeralClaim(volume), volume.Ephemeral.VolumeClaimTemplate))
	return v.track(c)
}

func (b *binder) newClaim(namespace, name string, template *corev1.PersistentVolumeClaimTemplate) state.Claim {
	if template == nil || b.storage.StorageObjects == nil {
		return state.Claim{Phase: state.ClaimUnknown}
	}
	claim := b.storage.NewClaim(&corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, Annotations: template.Annotations}, Spec: template.Spec,
	})
	if claim.Phase != state.ClaimUnknown {
		// The volume controller binds a reserved volume at once, whatever the class says.
		if reserved := b.reservedFor(claim.Object); reserved != nil {
			return b.storage.BoundClaim(claim.Object, reserved.PersistentVolume)
		}
	}
	return claim
}

func (v *Volumes) mount(name string, claim state.Claim) Mount {
	key := [2]string{v.pod.Namespace, name}
	if v.byName[key] == nil {
		v.byName[key] = &mountedClaim{name: name}
		v.setClaim(v.byName[key], claim)
	}
	return v.track(v.byName[key])
}

func (v *Volumes) track(c *mountedClaim) Mount {
	v.claims = append(v.claims, c)
	return Mount{Name: c.name, claim: c}
}

// Claim is a claim as the simulation has left it.
func (h *Handle) Claim(namespace, name string) state.Claim {
	if c := h.binder.byName[[2]string{namespace, name}]; c != nil {
		return c.Claim
	}
	return h.snapshot.Claim(namespace, name)
}

func (b *binder) setClaim(c *mountedClaim, claim state.Claim) {
	c.Claim, c.request = claim, nil
	c.reachable, c.inZone = b.reachableNodes(claim), b.nodesInZone(claim)
	if claim.Object != nil && (claim.Phase == state.ClaimWaiting || claim.Phase == state.ClaimImmediate) {
		c.request = b.requestOf(claim)
	}
}

// Use takes one list of mounts for each replica that is meant. A node passes if it suits one of
// them, and is explained by the first.
func (v *Volumes) Use(replicas ...[]Mount) {
	v.replicas, v.allowed, v.bound = replicas, nil, len(unboundClaims(replicas[0])) == 0
	if v.limits != nil {
		v.limits.use()
	}
}

// Allowed is the nodes that can have the mounts in use. It must not be changed, and is good until the next Use or Bind.
// After a Bind by another framework of the Handle, Use must be called again.
func (v *Volumes) Allowed() state.Bitset {
	if v.allowed == nil {
		v.allowed = v.allowedNodes()
	}
	return v.allowed
}

func (v *Volumes) allowedNodes() state.Bitset {
	if len(v.replicas) == 1 && len(v.replicas[0]) == 0 {
		return v.all
	}
	allowed := zeros(&v.buffer, len(v.all))
	if v.suitedNodes(v.replicas[0], allowed); len(v.replicas) > 1 {
		suited := v.snapshot.NodeSet()
		for _, mounts := range v.replicas[1:] {
			v.suitedNodes(mounts, suited)
			allowed.Or(suited)
		}
	}
	return allowed
}

// suitedNodes fills a set with the nodes that can have all of these mounts.
func (b *binder) suitedNodes(mounts []Mount, suited state.Bitset) {
	copy(suited, b.all)
	for _, m := range mounts {
		suited.And(m.claim.reachable)
		suited.And(m.claim.inZone)
	}
	if unbound := unboundClaims(mounts); len(unbound) > 0 {
		suited.And(b.requestSetOf(unbound).nodes)
	}
}

// unboundClaims lists those that are still to get a volume as the scheduler matches them: the smallest first, and equal ones in the pod's order.
func unboundClaims(mounts []Mount) (unbound []*mountedClaim) {
	var waiting []Mount
	for _, m := range mounts {
		if m.claim.request != nil && !slices.ContainsFunc(waiting, func(other Mount) bool { return other.claim == m.claim }) {
			waiting = append(waiting, m)
		}
	}
	slices.SortStableFunc(waiting, func(a, b Mount) int { return cmp.Or(a.claim.request.size.Cmp(b.claim.request.size), a.order-b.order) })
	for _, m := range waiting {
		unbound = append(unbound, m.claim)
	}
	return unbound
}

// Keeps reports whether these are the mounts in use, and no binding can change the nodes that they allow.
func (v *Volumes) Keeps(mounts []Mount) bool {
	return len(v.replicas) == 1 && v.allowed != nil && v.bound && slices.Equal(v.replicas[0], mounts)
}
