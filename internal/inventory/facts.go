package inventory

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"

	"berth/internal/k8s"
	"berth/internal/placement"
)

var (
	namespaceSource     = k8s.Collection{Resource: corev1.SchemeGroupVersion.WithResource("namespaces")}
	limitRangeSource    = k8s.Collection{Resource: corev1.SchemeGroupVersion.WithResource("limitranges")}
	claimSource         = k8s.Collection{Resource: corev1.SchemeGroupVersion.WithResource("persistentvolumeclaims")}
	volumeSource        = k8s.Collection{Resource: corev1.SchemeGroupVersion.WithResource("persistentvolumes")}
	storageClassSource  = k8s.Collection{Resource: storagev1.SchemeGroupVersion.WithResource("storageclasses")}
	runtimeClassSource  = k8s.Collection{Resource: nodev1.SchemeGroupVersion.WithResource("runtimeclasses")}
	priorityClassSource = k8s.Collection{Resource: schedulingv1.SchemeGroupVersion.WithResource("priorityclasses")}
	budgetSource        = k8s.Collection{Resource: policyv1.SchemeGroupVersion.WithResource("poddisruptionbudgets")}
)

// Facts gathers what bears on placement in one namespace, but for volume claims.
func (s *Site) Facts(ctx context.Context, ground Ground, namespace string) placement.Facts {
	facts := placement.Facts{SomePods: ground.SomePods, Budgets: s.budgets(ctx, namespace)}
	facts.Pools, facts.PoolsUnknown = s.pools(ctx, ground.Model)
	if namespaces := mirrored[corev1.Namespace](ctx, s, namespaceSource, ""); namespaces != nil {
		facts.NamespaceLabels = func(name string) map[string]string {
			if found := namespaces.get("", name); found != nil {
				return found.Labels
			}
			return nil
		}
	}
	everywhere := s.mayList(ctx, podSource)
	here := everywhere || namespace != "" && s.MayName(ctx, placement.Ref{Kind: "Pod", Namespace: namespace})
	facts.SeesPods = func(asked string) bool { return everywhere || here && asked == namespace }
	return facts
}

func (s *Site) budgets(ctx context.Context, namespace string) []placement.DisruptionBudget {
	if namespace == "" {
		return nil
	}
	var budgets []placement.DisruptionBudget
	for _, pdb := range mirrored[policyv1.PodDisruptionBudget](ctx, s, budgetSource, namespace).sorted(namespace) {
		budget := placement.DisruptionBudget{Spec: &pdb.Spec}
		if s.MayName(ctx, placement.Ref{Group: policyv1.GroupName, Kind: "PodDisruptionBudget", Namespace: namespace}) {
			budget.Name = pdb.Name
		}
		budgets = append(budgets, budget)
	}
	return budgets
}

// Claims gives the value of Facts.Claim, for one namespace or with "" for all. Its watches can be
// large, so it is asked for only where a pod mounts a claim.
func (s *Site) Claims(ctx context.Context, namespace string) func(namespace, name string) (placement.Claim, bool) {
	claims := mirrored[corev1.PersistentVolumeClaim](ctx, s, claimSource, namespace)
	volumes := mirrored[corev1.PersistentVolume](ctx, s, volumeSource, "")
	classes := mirrored[storagev1.StorageClass](ctx, s, storageClassSource, "")
	if claims == nil || volumes == nil {
		return nil
	}
	return func(namespace, name string) (placement.Claim, bool) {
		claim := claims.get(namespace, name)
		if claim == nil {
			return placement.Claim{}, false
		}
		class := classes.get("", storageClassOf(claim))
		waits := classes == nil || class != nil && class.VolumeBindingMode != nil && *class.VolumeBindingMode == storagev1.VolumeBindingWaitForFirstConsumer
		return placement.NewClaim(claim, volumes.get("", claim.Spec.VolumeName), waits), true
	}
}

// storageClassOf is also in component-helpers, in a package that would link every API type into the program.
func storageClassOf(claim *corev1.PersistentVolumeClaim) string {
	if class, annotated := claim.Annotations[corev1.BetaStorageClassAnnotation]; annotated {
		return class
	}
	return *cmp.Or(claim.Spec.StorageClassName, new(""))
}

// Admission gathers what the API server's built-in plugins would consult for a pod in a namespace.
func (s *Site) Admission(ctx context.Context, namespace string) *placement.Admission {
	return &placement.Admission{
		RuntimeClasses:  mirrored[nodev1.RuntimeClass](ctx, s, runtimeClassSource, "").byName(""),
		PriorityClasses: mirrored[schedulingv1.PriorityClass](ctx, s, priorityClassSource, "").byName(""),
		LimitRanges:     mirrored[corev1.LimitRange](ctx, s, limitRangeSource, namespace).sorted(namespace),
	}
}
