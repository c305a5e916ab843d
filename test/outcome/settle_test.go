package outcome

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	storagehelpers "k8s.io/component-helpers/storage/volume"

	"berth/test/sandbox"
)

// quiet is how long a world stands still before it is worth the writes to test whether it has settled.
const quiet = 200 * time.Millisecond

// settle waits until nothing more will happen. That is so if nothing is under way, and all that is
// unfinished has been looked at once more by its controller or the scheduler, which changed nothing.
func (s *site) settle(ctx context.Context) error {
	for {
		if err := s.rest(ctx); err != nil {
			return err
		}
		before := s.now.summary()
		if err := s.wake(ctx, s.now.unfinished()); err != nil {
			return err
		}
		if err := s.await(ctx, 0); err != nil {
			return err
		}
		if current, err := s.hasAllPods(ctx); err != nil || current && s.now.summary() == before {
			return err
		}
	}
}

// wakeAndSettle has every workload looked at once more, finished or not.
func (s *site) wakeAndSettle(ctx context.Context) error {
	if err := s.wake(ctx, s.now.workloads()); err != nil {
		return err
	}
	return s.settle(ctx)
}

// rest waits until the world looks settled.
func (s *site) rest(ctx context.Context) error { return s.await(ctx, quiet) }

func (s *site) await(ctx context.Context, still time.Duration) error {
	summary, since := "", time.Now()
	return sandbox.AwaitContext(ctx, func() error {
		s.now = s.look(s.name)
		if next := s.now.summary(); next != summary {
			summary, since = next, time.Now()
		}
		if err := s.now.underWay(); err != nil {
			return errors.Join(err, s.wakeBudgets(ctx), errors.New(summary))
		}
		if time.Since(since) < still {
			return errors.New("pods keep changing")
		}
		return nil
	})
}

// hasAllPods reports whether the watch has brought all that the API server knows of the world's pods.
func (s *site) hasAllPods(ctx context.Context) (bool, error) {
	stored, err := s.Client.CoreV1().Pods(s.name).List(ctx, metav1.ListOptions{})
	if err != nil {
		return false, err
	}
	var live state
	for i := range stored.Items {
		live = append(live, &stored.Items[i])
	}
	return slices.EqualFunc(all[*corev1.Pod](live), all[*corev1.Pod](s.now), func(a, b *corev1.Pod) bool {
		return a.UID == b.UID && describe(a) == describe(b)
	}), nil
}

// unfinished is the pods that have no node, and the workloads and ReplicaSets that lack something.
func (s state) unfinished() (objects state) {
	for _, workload := range s.workloads() {
		if !rolledOut(workload) {
			objects = append(objects, workload)
		}
	}
	for _, set := range all[*appsv1.ReplicaSet](s) {
		if set.Status.Replicas != *set.Spec.Replicas {
			objects = append(objects, set)
		}
	}
	for _, pod := range all[*corev1.Pod](s) {
		if hasNoNode(pod) {
			objects = append(objects, pod)
		}
	}
	return objects
}

// wake erases from each object the sign that it was looked at. That has a controller look again, whatever
// its back-off, and retryPending sees to the scheduler. Until the sign is back, the world is under way.
func (s *site) wake(ctx context.Context, objects state) error {
	for _, object := range objects {
		patch := `{"status": {"observedGeneration": 0}}`
		if _, isPod := object.(*corev1.Pod); isPod {
			patch = `{"status": {"conditions": [{"type": "PodScheduled", "message": null}]}}`
		}
		if err := s.patch(ctx, object, patch, "status"); err != nil {
			return err
		}
	}
	return nil
}

func resourceOf(object metav1.Object) schema.GroupVersionResource {
	kinds, _, _ := scheme.Scheme.ObjectKinds(object.(runtime.Object)) // the scheme has all that is watched
	resource, _ := meta.UnsafeGuessKindToResource(kinds[0])
	return resource
}

// underWay names something that a controller, the scheduler or a kubelet has yet to do.
func (s state) underWay() error {
	for _, object := range s {
		if !s.isSettled(object) {
			return fmt.Errorf("%s %s is not settled", resourceOf(object).Resource, object.GetName())
		}
	}
	return nil
}

func (s state) isSettled(object metav1.Object) bool {
	count := func(keep func(*corev1.Pod) bool) int32 { return int32(len(s.pods(object.GetName(), keep))) }
	switch o := object.(type) {
	case *corev1.Pod:
		return s.podIsSettled(o)
	case *appsv1.Deployment:
		return o.Status.ObservedGeneration == o.Generation && o.Status.Replicas == count(isActive) && o.Status.AvailableReplicas == count(isReady)
	case *appsv1.ReplicaSet:
		return o.Status.ObservedGeneration == o.Generation && (o.Status.Replicas == *o.Spec.Replicas || len(o.Status.Conditions) > 0)
	case *appsv1.StatefulSet:
		return o.Status.ObservedGeneration == o.Generation && o.Status.Replicas >= count(isActive) && o.Status.ReadyReplicas == count(isReady)
	case *appsv1.DaemonSet:
		return o.Status.ObservedGeneration == o.Generation && o.Status.NumberReady <= count(isReady)
	case *policyv1.PodDisruptionBudget:
		return s.budgetIsSettled(o)
	case *batchv1.Job:
		if len(o.Status.Conditions) > 0 {
			return count(isActive) == 0
		}
		replacesEndedOnly := o.Spec.PodFailurePolicy != nil
		return o.Status.Active == count(isActive) && count(func(pod *corev1.Pod) bool { return isActive(pod) || replacesEndedOnly }) >= *o.Spec.Parallelism
	case *corev1.Node:
		return o.Spec.Unschedulable == slices.ContainsFunc(o.Spec.Taints, func(taint corev1.Taint) bool { return taint.Key == corev1.TaintNodeUnschedulable })
	case *corev1.ResourceQuota:
		name, used := usage(o, all[*corev1.Pod](s))
		return len(o.Status.Used) > 0 && used.Cmp(o.Status.Used[name]) == 0
	}
	return s.storageIsSettled(object)
}

func (s state) podIsSettled(pod *corev1.Pod) bool {
	tolerated, _ := s.tolerates(pod)
	switch {
	case s.onLostNode(pod):
		// Only a template with a nodeName puts a pod there, and one that will never start.
		return isActive(pod) && len(pod.Status.Conditions) == 0
	case s.onDeadNode(pod):
		return !isReady(pod) && (tolerated || !isActive(pod))
	case !isActive(pod) || !tolerated || isPreempted(pod):
		return false
	case hasNoNode(pod):
		return condition(pod, corev1.PodScheduled).Message != "" && condition(pod, corev1.PodScheduled).Reason == corev1.PodReasonUnschedulable &&
			!slices.Contains(s.claimsOf(pod), nil)
	}
	return pod.Status.Phase == corev1.PodRunning || s.isAttachedElsewhere(pod)
}

// claimsOf has nil for a claim that is yet to be made.
func (s state) claimsOf(pod *corev1.Pod) (claims []*corev1.PersistentVolumeClaim) {
	for _, volume := range pod.Spec.Volumes {
		if volume.EmptyDir != nil {
			continue
		}
		name := cmp.Or(volume.PersistentVolumeClaim, &corev1.PersistentVolumeClaimVolumeSource{ClaimName: pod.Name + "-" + volume.Name}).ClaimName
		claims = append(claims, named[*corev1.PersistentVolumeClaim](s, name))
	}
	return claims
}

func (s state) mounts(pod *corev1.Pod, attachment *storagev1.VolumeAttachment) bool {
	return slices.ContainsFunc(s.claimsOf(pod), func(claim *corev1.PersistentVolumeClaim) bool {
		return claim != nil && claim.Spec.VolumeName == *attachment.Spec.Source.PersistentVolumeName
	})
}

func (s state) isAttachedElsewhere(pod *corev1.Pod) bool {
	return slices.ContainsFunc(all[*storagev1.VolumeAttachment](s), func(attachment *storagev1.VolumeAttachment) bool {
		return attachment.Spec.NodeName != pod.Spec.NodeName && s.mounts(pod, attachment)
	})
}

func (s state) storageIsSettled(object metav1.Object) bool {
	switch o := object.(type) {
	case *storagev1.VolumeAttachment:
		return slices.ContainsFunc(all[*corev1.Pod](s), func(pod *corev1.Pod) bool { return pod.Spec.NodeName == o.Spec.NodeName && s.mounts(pod, o) })
	case *corev1.PersistentVolume:
		return o.Status.Phase == corev1.VolumeBound || o.Status.Phase == corev1.VolumeAvailable && o.Spec.ClaimRef == nil
	case *corev1.PersistentVolumeClaim:
		class := named[*storagev1.StorageClass](s, *o.Spec.StorageClassName)
		return o.Status.Phase == corev1.ClaimBound ||
			*class.VolumeBindingMode == waitForConsumer && o.Spec.VolumeName == "" && o.Annotations[storagehelpers.AnnSelectedNode] == ""
	}
	return true
}
