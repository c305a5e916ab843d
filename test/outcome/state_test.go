package outcome

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/klog/v2"
)

// A state is the objects of a world at one moment. They are the watcher's, and must not be changed.
type state []metav1.Object

func all[T metav1.Object](s state) (found []T) {
	for _, object := range s {
		if typed, is := object.(T); is {
			found = append(found, typed)
		}
	}
	return found
}

func named[T metav1.Object](s state, name string) (found T) {
	for _, object := range all[T](s) {
		if object.GetName() == name {
			return object
		}
	}
	return found
}

func (s state) pods(app string, keep func(*corev1.Pod) bool) []*corev1.Pod {
	return slices.DeleteFunc(all[*corev1.Pod](s), func(pod *corev1.Pod) bool { return pod.Labels["app"] != app || !keep(pod) })
}

func (s state) readyPods(app string) []*corev1.Pod { return s.pods(app, isReady) }

func condition(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	for _, c := range pod.Status.Conditions {
		if c.Type == kind {
			return c
		}
	}
	return corev1.PodCondition{}
}

func isActive(pod *corev1.Pod) bool { return pod.DeletionTimestamp == nil }

func isReady(pod *corev1.Pod) bool {
	return isActive(pod) && condition(pod, corev1.PodReady).Status == corev1.ConditionTrue
}

func hasNoNode(pod *corev1.Pod) bool { return isActive(pod) && pod.Spec.NodeName == "" }

func isPreempted(pod *corev1.Pod) bool {
	return condition(pod, corev1.DisruptionTarget).Reason == corev1.PodReasonPreemptionByScheduler
}

func describe(pod *corev1.Pod) string {
	words := []string{pod.Name, pod.Labels[appsv1.StatefulSetRevisionLabel], "on", cmp.Or(pod.Spec.NodeName, "no node"), string(pod.Status.Phase)}
	if isReady(pod) {
		words = append(words, "ready")
	}
	if pod.Status.NominatedNodeName != "" && hasNoNode(pod) {
		words = append(words, "nominated for", pod.Status.NominatedNodeName)
	}
	if !isActive(pod) {
		words = append(words, "terminating", condition(pod, corev1.DisruptionTarget).Reason)
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func (s state) onLostNode(pod *corev1.Pod) bool {
	return pod.Spec.NodeName != "" && named[*corev1.Node](s, pod.Spec.NodeName) == nil
}

func (s state) onDeadNode(pod *corev1.Pod) bool {
	node := named[*corev1.Node](s, pod.Spec.NodeName)
	return node != nil && node.Status.Conditions[0].Status != corev1.ConditionTrue
}

// tolerates reports whether a pod may stay under the NoExecute taints of its node.
func (s state) tolerates(pod *corev1.Pod) (now, forever bool) {
	forever = true
	for _, taint := range cmp.Or(named[*corev1.Node](s, pod.Spec.NodeName), &corev1.Node{}).Spec.Taints {
		if taint.Effect != corev1.TaintEffectNoExecute {
			continue
		}
		i := slices.IndexFunc(pod.Spec.Tolerations, func(t corev1.Toleration) bool { return t.ToleratesTaint(klog.Background(), &taint, false) })
		if i < 0 {
			return false, false
		}
		forever = forever && pod.Spec.Tolerations[i].TolerationSeconds == nil
	}
	return true, forever
}

// rolledOut reports whether kubectl rollout status would succeed for a workload.
func rolledOut(workload metav1.Object) bool {
	switch w := workload.(type) {
	case *appsv1.Deployment:
		updated := w.Status.UpdatedReplicas
		return updated >= *w.Spec.Replicas && w.Status.Replicas <= updated && w.Status.AvailableReplicas >= updated
	case *appsv1.StatefulSet:
		return w.Status.ReadyReplicas >= *w.Spec.Replicas && w.Status.UpdatedReplicas >= *w.Spec.Replicas-*w.Spec.UpdateStrategy.RollingUpdate.Partition
	case *appsv1.DaemonSet:
		return min(w.Status.UpdatedNumberScheduled, w.Status.NumberAvailable) >= w.Status.DesiredNumberScheduled
	}
	return false
}

func (s state) workloads() (found []metav1.Object) {
	for _, object := range s {
		switch object.(type) {
		case *appsv1.Deployment, *appsv1.StatefulSet, *appsv1.DaemonSet:
			found = append(found, object)
		}
	}
	return found
}

func (s state) target() metav1.Object { return named[metav1.Object](s.workloads(), target) }

// inScope knows the scopes that worlds use. All their pods have requests, and none has a deadline.
func inScope(quota *corev1.ResourceQuota, pod *corev1.Pod) bool {
	if selector := quota.Spec.ScopeSelector; selector != nil {
		return slices.Contains(selector.MatchExpressions[0].Values, pod.Spec.PriorityClassName)
	}
	return !slices.Contains(quota.Spec.Scopes, corev1.ResourceQuotaScopeTerminating)
}

// usage is what the pods that are not terminating take of the one resource that a quota limits.
func usage(quota *corev1.ResourceQuota, pods []*corev1.Pod) (name corev1.ResourceName, used resource.Quantity) {
	for name = range quota.Spec.Hard {
		break
	}
	for _, pod := range pods {
		switch {
		case !isActive(pod) || !inScope(quota, pod):
		case name == corev1.ResourcePods:
			used.Add(resource.MustParse("1"))
		default:
			used.Add(*pod.Spec.Containers[0].Resources.Requests.Cpu())
		}
	}
	return name, used
}

func exceeded(quota *corev1.ResourceQuota, pods []*corev1.Pod) bool {
	name, used := usage(quota, pods)
	return used.Cmp(quota.Spec.Hard[name]) > 0
}

// summary has a line for each pod and ReplicaSet. It changes whenever a controller or the scheduler acts.
func (s state) summary() string {
	var text strings.Builder
	for _, set := range all[*appsv1.ReplicaSet](s) {
		fmt.Fprintf(&text, "ReplicaSet %s wants %d\n", set.Name, *set.Spec.Replicas)
	}
	for _, pod := range all[*corev1.Pod](s) {
		fmt.Fprintf(&text, "%s (%.8s)\n", describe(pod), pod.UID)
	}
	return text.String()
}

// yaml is the state as sourcetest.Files reads it.
func (s state) yaml() string {
	documents := []string{strings.TrimSpace(fixtures)}
	for _, object := range s {
		copied := object.(runtime.Object).DeepCopyObject()
		kinds, _, _ := scheme.Scheme.ObjectKinds(copied) // the scheme has all that is watched
		copied.GetObjectKind().SetGroupVersionKind(kinds[0])
		copied.(metav1.Object).SetManagedFields(nil)
		documents = append(documents, asJSON(copied))
	}
	return "---\n" + strings.Join(documents, "\n---\n")
}
