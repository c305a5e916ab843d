package plugins

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	volumehelper "k8s.io/component-helpers/storage/volume"

	"berth/internal/scheduling/state"
)

// A volumeRequest is what unbound claims of one spec can be given: a static volume, or a provisioned one.
type volumeRequest struct {
	id   int
	size resource.Quantity
	provisioning
	// groups has the static volumes that match, and groupsOn has them by the slot of each node that reaches them.
	groups   []*volumeGroup
	groupsOn map[int][]*volumeGroup
	// sets are kept up to date as the static volumes are taken.
	sets []*requestSet
}

// A volumeGroup is the static volumes of a request that the same nodes reach, the smallest first.
type volumeGroup struct {
	request *volumeRequest
	nodes   state.Bitset
	// slots lists the nodes.
	slots   []int
	volumes []*staticVolume
	// free holds indexes of volumes, and left counts them.
	free state.Bitset
	left int
}

// A staticVolume exists already, and no claim of the cluster is bound to it.
type staticVolume struct {
	*corev1.PersistentVolume
	size resource.Quantity
	// rank orders the volumes of a class by size, then by name.
	rank   int
	taken  bool
	places []placeInGroup
}

type placeInGroup struct {
	group *volumeGroup
	index int
}

// staticVolumes are those of one class, by rank.
type staticVolumes struct {
	unreserved []*staticVolume
	// byLabel spares claims that each select a volume of their own a search through all.
	byLabel map[[2]string][]*staticVolume
	byClaim map[[2]string][]*staticVolume
}

func (b *binder) staticVolumesOf(claim *corev1.PersistentVolumeClaim) *staticVolumes {
	return memo(&b.classes, volumehelper.GetPersistentVolumeClaimClass(claim), b.readStaticVolumes)
}

func (b *binder) readStaticVolumes(class string) *staticVolumes {
	var all []*staticVolume
	for _, volume := range b.storage.AvailableVolumes(class) {
		if !b.snapshot.VolumeTaken(volume.Name) {
			all = append(all, &staticVolume{PersistentVolume: volume, size: volume.Spec.Capacity[corev1.ResourceStorage]})
		}
	}
	slices.SortFunc(all, func(a, b *staticVolume) int { return cmp.Or(a.size.Cmp(b.size), strings.Compare(a.Name, b.Name)) })
	s := &staticVolumes{byLabel: map[[2]string][]*staticVolume{}, byClaim: map[[2]string][]*staticVolume{}}
	for rank, volume := range all {
		volume.rank = rank
		if ref := volume.Spec.ClaimRef; ref != nil {
			key := [2]string{ref.Namespace, ref.Name}
			s.byClaim[key] = append(s.byClaim[key], volume)
			continue
		}
		s.unreserved = append(s.unreserved, volume)
		for key, value := range volume.Labels {
			s.byLabel[[2]string{key, value}] = append(s.byLabel[[2]string{key, value}], volume)
		}
	}
	return s
}

// suits judges all but the node affinity.
func (s *staticVolume) suits(claim *corev1.PersistentVolumeClaim) bool {
	found, _ := volumehelper.FindMatchingVolume(claim, []*corev1.PersistentVolume{s.PersistentVolume}, nil, nil, false, true)
	return found != nil && (s.Spec.ClaimRef != nil || volumehelper.CheckAccessModes(claim, s.PersistentVolume)) &&
		(claim.Spec.VolumeName == "" || claim.Spec.VolumeName == s.Name)
}

// reservedFor finds a suitable volume that names the claim.
func (b *binder) reservedFor(claim *corev1.PersistentVolumeClaim) *staticVolume {
	for _, volume := range b.staticVolumesOf(claim).byClaim[[2]string{claim.Namespace, claim.Name}] {
		if volume.suits(claim) {
			return volume
		}
	}
	return nil
}

// candidatesFor narrows the unreserved volumes by the claim's selector.
func (s *staticVolumes) candidatesFor(claim *corev1.PersistentVolumeClaim) []*staticVolume {
	candidates := s.unreserved
	if claim.Spec.Selector != nil {
		for key, value := range claim.Spec.Selector.MatchLabels {
			if labelled := s.byLabel[[2]string{key, value}]; len(labelled) < len(candidates) {
				candidates = labelled
			}
		}
	}
	return candidates
}

type requestKey struct {
	spec, class, selectedNode string
	reserved                  *staticVolume
}

func (b *binder) requestOf(claim state.Claim) *volumeRequest {
	object := claim.Object
	spec, _ := object.Spec.Marshal() // generated code that cannot fail
	key := requestKey{string(spec), volumehelper.GetPersistentVolumeClaimClass(object), object.Annotations[volumehelper.AnnSelectedNode], b.reservedFor(object)}
	return memo(&b.requests, key, func(key requestKey) *volumeRequest {
		r := &volumeRequest{id: len(b.requests), size: object.Spec.Resources.Requests[corev1.ResourceStorage], groupsOn: map[int][]*volumeGroup{}}
		r.provisioning = b.provisioningOf(claim, r.size, key.selectedNode)
		switch {
		case key.selectedNode != "": // provisioning has begun
		case key.reserved != nil:
			b.addStaticVolumes(r, object, []*staticVolume{key.reserved})
		default:
			b.addStaticVolumes(r, object, b.staticVolumesOf(object).candidatesFor(object))
		}
		return r
	})
}

func (b *binder) addStaticVolumes(r *volumeRequest, claim *corev1.PersistentVolumeClaim, candidates []*staticVolume) {
	// Equal affinities give the very same set, so its address tells groups apart.
	groups := map[*uint64]*volumeGroup{}
	for _, volume := range candidates {
		if len(b.all) == 0 || !volume.suits(claim) {
			continue
		}
		nodes := b.nodesMatching(state.RequiredByVolume(volume.PersistentVolume))
		group := groups[&nodes[0]]
		if group == nil {
			group = &volumeGroup{request: r, nodes: nodes, slots: slices.Collect(nodes.All())}
			groups[&nodes[0]], r.groups = group, append(r.groups, group)
		}
		volume.places = append(volume.places, placeInGroup{group, len(group.volumes)})
		group.volumes = append(group.volumes, volume)
	}
	for _, group := range r.groups {
		group.free = state.NewBitset(len(group.volumes))
		for i, volume := range group.volumes {
			if !volume.taken {
				group.free.Set(i)
				group.left++
			}
		}
		for _, slot := range group.slots {
			r.groupsOn[slot] = append(r.groupsOn[slot], group)
		}
	}
}

// smallestOn finds the smallest free volume that a node reaches, but for some. It is nil if there is none.
func (r *volumeRequest) smallestOn(slot int, except []*staticVolume) *staticVolume {
	var smallest *staticVolume
	for _, group := range r.groupsOn[slot] {
		i := group.free.Next(0)
		for i >= 0 && slices.Contains(except, group.volumes[i]) {
			i = group.free.Next(i + 1)
		}
		if i >= 0 && (smallest == nil || group.volumes[i].rank < smallest.rank) {
			smallest = group.volumes[i]
		}
	}
	return smallest
}
