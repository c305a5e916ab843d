package outcome

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
)

// A history is what happened to the pods of a world since an action began, in the order of their watch.
type history struct {
	mutex  sync.Mutex
	start  time.Time
	quotas []*corev1.ResourceQuota
	pods   map[types.UID]*corev1.Pod
	lines  []string
	// lowest has the fewest pods of each workload that were ready at once. Those on the lost nodes are not, whatever they say.
	lowest map[string]int
	lost   []string
	// victims are the pods that the scheduler preempted, and deleted names the others that went.
	victims []victim
	deleted []string
	// expired has the generateName of pods whose toleration of a dead node ran out. Their successors would
	// have come without the action, and so would their victims, on the nodes in inevitable.
	expired, inevitable map[string]bool
	// scaled has each state of a ReplicaSet, in order.
	scaled []*appsv1.ReplicaSet
	// preemptedNew says that a victim was made since, so that no forecast could have named it.
	preemptedNew bool
	existed      map[types.UID]bool
	// overdrawn says that a pod was admitted beyond a quota. Kubernetes lets that happen when
	// the quota controller writes a count that has not seen the latest pod.
	overdrawn bool
}

// A victim is a pod as it was deleted, and how many its controller then had left.
type victim struct {
	*corev1.Pod
	siblings int
	// late is true if some toleration had run out by then.
	late bool
}

// expire is for endTolerations, and takes every pod.
func (h *history) expire(pod *corev1.Pod) bool {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.expired[pod.GenerateName] = true
	return true
}

func (h *history) addScale(set *appsv1.ReplicaSet) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.scaled = append(h.scaled, set)
}

// preempted names the victims, but for the inevitable, and those of a ReplicaSet that had been scaled down and was slow to delete them.
func (h *history) preempted() (names []string) {
	for _, v := range h.victims {
		surplus := false
		for _, set := range h.scaled {
			if order, _ := resourceversion.CompareResourceVersion(set.ResourceVersion, v.ResourceVersion); order < 0 && metav1.IsControlledBy(v, set) {
				surplus = int(*set.Spec.Replicas) <= v.siblings
			}
		}
		if inevitable := v.late && h.inevitable[v.Spec.NodeName]; !surplus && !inevitable {
			names = append(names, v.Name)
		}
	}
	return names
}

// record starts a new history of a settled world.
func (s *site) record() *history {
	h := &history{
		start: time.Now(), quotas: all[*corev1.ResourceQuota](s.now), lowest: map[string]int{},
		pods: map[types.UID]*corev1.Pod{}, existed: map[types.UID]bool{}, expired: map[string]bool{}, inevitable: map[string]bool{},
	}
	for _, pod := range all[*corev1.Pod](s.now) {
		h.pods[pod.UID], h.existed[pod.UID] = pod, true
		h.lowest[pod.Labels["app"]] = len(s.now.readyPods(pod.Labels["app"]))
	}
	s.histories.Store(s.name, h)
	return h
}

// stop must be called before a history is read.
func (h *history) stop() {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.pods = nil
}

func (h *history) add(pod *corev1.Pod, gone bool) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.pods == nil {
		return
	}
	was, line := h.pods[pod.UID], describe(pod)
	if h.pods[pod.UID] = pod; gone {
		delete(h.pods, pod.UID)
		line = pod.Name + " is gone"
	}
	if was != nil && describe(was) == line {
		return
	}
	h.lines = append(h.lines, fmt.Sprintf("%6.2fs %s", time.Since(h.start).Seconds(), line))
	h.countReady()
	present := slices.Collect(maps.Values(h.pods))
	if h.expired[pod.GenerateName] && pod.Status.NominatedNodeName != "" {
		h.inevitable[pod.Status.NominatedNodeName] = true
	}
	switch {
	case was == nil:
		h.overdrawn = h.overdrawn || slices.ContainsFunc(h.quotas, func(quota *corev1.ResourceQuota) bool { return inScope(quota, pod) && exceeded(quota, present) })
	case was.DeletionTimestamp != nil || pod.DeletionTimestamp == nil && !gone:
	case isPreempted(pod) && !h.existed[pod.UID]:
		h.preemptedNew = true
	case isPreempted(pod):
		siblings := slices.DeleteFunc(present, func(p *corev1.Pod) bool { return !isActive(p) || p.GenerateName != pod.GenerateName })
		h.victims = append(h.victims, victim{pod, len(siblings), len(h.expired) > 0})
	default:
		h.deleted = append(h.deleted, pod.Name)
	}
}

func (h *history) lose(nodes []string) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.lost = nodes
	h.countReady()
}

func (h *history) countReady() {
	ready := map[string]int{}
	for _, pod := range h.pods {
		if isReady(pod) && !slices.Contains(h.lost, pod.Spec.NodeName) {
			ready[pod.Labels["app"]]++
		}
	}
	for app, lowest := range h.lowest {
		h.lowest[app] = min(lowest, ready[app])
	}
}

func (h *history) String() string { return strings.Join(h.lines, "\n") }
