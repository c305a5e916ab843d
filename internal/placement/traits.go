package placement

import (
	"crypto/sha256"
	"maps"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"
)

// traits is what the pods of one revision of a workload have in common.
type traits struct {
	*rules
	Namespace string
	labels    labelSet
	owner     Owner
}

// rules is a pod spec cut down to what decides placement. Pods with different labels, such as a
// StatefulSet's, still share it.
type rules struct {
	// spec has one container, which stands for all: it has their total requests and host ports.
	spec     corev1.PodSpec
	requests amounts
	repels   []podTerm
}

type digest = [sha256.Size]byte

// Equal values are shared while they are recent. Forgetting one costs memory, never correctness.
var (
	recentRules, _  = lru.New[digest, *rules](1 << 14)
	recentTraits, _ = lru.New[digest, *traits](1 << 15)
)

func sharedTraits(pod *corev1.Pod) *traits {
	owner := ownerOf(pod)
	spec := condense(pod)
	if owner.Kind == "DaemonSet" && pod.Spec.NodeName != "" && spec.Affinity != nil {
		// The controller pins each pod to its node, which would leave nothing to share.
		spec.Affinity = &corev1.Affinity{PodAffinity: spec.Affinity.PodAffinity, PodAntiAffinity: spec.Affinity.PodAntiAffinity}
	}
	encoded, _ := spec.Marshal() // generated code that cannot fail; maps are written in key order
	rulesKey := sha256.Sum256(encoded)
	identity := appendWords(append(encoded[:0], rulesKey[:]...), pod.Namespace, owner.Group, owner.Kind, owner.Name)
	for _, key := range slices.Sorted(maps.Keys(pod.Labels)) {
		identity = appendWords(identity, key, pod.Labels[key])
	}
	return shared(recentTraits, sha256.Sum256(identity), func() *traits {
		return &traits{
			rules:     shared(recentRules, rulesKey, func() *rules { return newRules(spec) }),
			Namespace: pod.Namespace,
			labels:    newLabelSet(pod.Labels),
			owner:     owner,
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

func newRules(spec *corev1.PodSpec) *rules {
	r := &rules{spec: *spec.DeepCopy(), requests: newAmounts(spec.Containers[0].Resources.Requests)}
	r.repels = newPodTerms(requiredRepulsions(&r.spec))
	return r
}

func (r *rules) ports() []corev1.ContainerPort { return r.spec.Containers[0].Ports }

// condense shares memory with the pod. Condensing twice gives the same as condensing once.
func condense(pod *corev1.Pod) *corev1.PodSpec {
	resized := len(pod.Status.ContainerStatuses) > 0
	requests := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{
		UseStatusResources: resized, InPlacePodLevelResourcesVerticalScalingEnabled: resized,
	})
	requests[corev1.ResourcePods] = *resource.NewQuantity(1, resource.DecimalSI)
	from := &pod.Spec
	return &corev1.PodSpec{
		Containers:                []corev1.Container{{Resources: corev1.ResourceRequirements{Requests: requests}, Ports: hostPorts(from)}},
		Volumes:                   uncheckedVolumes(from.Volumes),
		NodeSelector:              from.NodeSelector,
		Affinity:                  from.Affinity,
		Tolerations:               from.Tolerations,
		TopologySpreadConstraints: from.TopologySpreadConstraints,
		SchedulerName:             from.SchedulerName,
		SchedulingGates:           from.SchedulingGates,
		Priority:                  from.Priority,
		PreemptionPolicy:          from.PreemptionPolicy,
		ResourceClaims:            from.ResourceClaims,
	}
}
