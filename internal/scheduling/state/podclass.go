package state

import (
	"crypto/sha256"
	"maps"
	"slices"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/kinds"
)

// A PodClass is what the pods of one revision of a workload have in common.
type PodClass struct {
	*Constraints
	Namespace string
	Labels    Labels
	// Owner is the pods' own controller: for a Deployment's, the ReplicaSet.
	Owner kinds.Owner

	id uint64
}

type digest = [sha256.Size]byte

// Equal values are shared while they are recent. Forgetting one costs memory, never correctness.
var (
	recentConstraints, _ = lru.New[digest, *Constraints](1 << 14)
	recentClasses, _     = lru.New[digest, *PodClass](1 << 15)
	lastClassID          atomic.Uint64
)

func classOf(pod *corev1.Pod) *PodClass {
	owner := OwnerOf(pod)
	spec := trimSpec(pod)
	if owner.Kind == "DaemonSet" && pod.Spec.NodeName != "" && spec.Affinity != nil {
		// The controller pins each pod to its node, which would leave nothing to share.
		spec.Affinity = &corev1.Affinity{PodAffinity: spec.Affinity.PodAffinity, PodAntiAffinity: spec.Affinity.PodAntiAffinity}
	}
	encoded, _ := spec.Marshal() // generated code that cannot fail; maps are written in key order
	derived := derive(pod, spec.Containers[0].Resources.Requests)
	encoded = derived.appendTo(encoded)
	specKey := sha256.Sum256(encoded)
	identity := appendWords(append(encoded[:0], specKey[:]...), pod.Namespace, owner.Group, owner.Kind, owner.Name)
	for _, key := range slices.Sorted(maps.Keys(pod.Labels)) {
		identity = appendWords(identity, key, pod.Labels[key])
	}
	return shared(recentClasses, sha256.Sum256(identity), func() *PodClass {
		return &PodClass{
			Constraints: shared(recentConstraints, specKey, func() *Constraints { return newConstraints(spec, derived) }),
			Namespace:   pod.Namespace,
			Labels:      NewLabels(pod.Labels),
			Owner:       owner,
			id:          lastClassID.Add(1),
		}
	})
}

func shared[T any](recent *lru.Cache[digest, T], key digest, build func() T) T {
	value, found := recent.Get(key)
	if !found {
		value = build()
		recent.Add(key, value)
	}
	return value
}

func appendWords(to []byte, words ...string) []byte {
	for _, word := range words {
		to = append(append(to, word...), 0)
	}
	return to
}

// OwnerOf gives the controller of an object, or zero.
func OwnerOf(object metav1.Object) kinds.Owner {
	ref := metav1.GetControllerOfNoCopy(object)
	if ref == nil {
		return kinds.Owner{}
	}
	return kinds.Owner{Group: schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).Group, Kind: ref.Kind, Name: ref.Name}
}

// OwnedBy gives a class of the same pods under a controller.
func (c *PodClass) OwnedBy(owner kinds.Owner) *PodClass {
	return &PodClass{Constraints: c.Constraints, Namespace: c.Namespace, Labels: c.Labels, Owner: owner, id: lastClassID.Add(1)}
}

// owners lists the pods' controller, then the workload that made that controller.
func (c *PodClass) owners() []kinds.Owner {
	if c.Owner.Kind == "" {
		return nil
	}
	if parent, found := c.Owner.Parent(c.Labels); found {
		return []kinds.Owner{c.Owner, parent}
	}
	return []kinds.Owner{c.Owner}
}
