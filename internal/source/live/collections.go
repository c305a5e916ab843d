package live

import (
	"context"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	resourcev1 "k8s.io/api/resource/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth/internal/k8s"
	"berth/internal/problem"
	"berth/internal/source"
)

// A collection is one of the small ones that bear on placement, held whole.
type collection struct {
	all        k8s.Collection
	namespaced bool
	store      source.Store
	watch      func() *k8s.Watch
	list       func(ctx context.Context, caller k8s.Caller, part k8s.Collection, into *source.Store) error
}

func newCollections(api *k8s.Cluster) map[source.Collection]*collection {
	const namespaced, clusterScoped = true, false
	all := map[source.Collection]*collection{}
	add[corev1.Namespace](all, api, source.Namespaces, clusterScoped)
	add[corev1.LimitRange](all, api, source.LimitRanges, namespaced)
	add[corev1.ResourceQuota](all, api, source.Quotas, namespaced)
	add[corev1.PersistentVolumeClaim](all, api, source.Claims, namespaced)
	add[corev1.PersistentVolume](all, api, source.Volumes, clusterScoped)
	add[storagev1.StorageClass](all, api, source.StorageClasses, clusterScoped)
	add[storagev1.CSIDriver](all, api, source.CSIDrivers, clusterScoped)
	add[storagev1.CSINode](all, api, source.CSINodes, clusterScoped)
	add[storagev1.CSIStorageCapacity](all, api, source.Capacities, namespaced)
	add[storagev1.VolumeAttachment](all, api, source.Attachments, clusterScoped)
	add[nodev1.RuntimeClass](all, api, source.RuntimeClasses, clusterScoped)
	add[schedulingv1.PriorityClass](all, api, source.PriorityClasses, clusterScoped)
	add[policyv1.PodDisruptionBudget](all, api, source.Budgets, namespaced)
	add[autoscalingv1.HorizontalPodAutoscaler](all, api, source.PodAutoscalers, namespaced)
	add[resourcev1.DeviceClass](all, api, source.DeviceClasses, clusterScoped)
	add[resourcev1.ResourceSlice](all, api, source.DeviceSlices, clusterScoped)
	add[resourcev1.DeviceTaintRule](all, api, source.DeviceTaintRules, clusterScoped)
	add[resourcev1.ResourceClaim](all, api, source.DeviceClaims, namespaced)
	add[resourcev1.ResourceClaimTemplate](all, api, source.DeviceTemplates, namespaced)
	add[unstructured.Unstructured](all, api, source.NodePools, clusterScoped)
	for _, classes := range source.NodeClasses {
		add[unstructured.Unstructured](all, api, classes, clusterScoped)
	}
	add[corev1.ConfigMap](all, api, source.AutoscalerStatus, namespaced)
	add[appsv1.Deployment](all, api, source.SystemDeployments, namespaced)
	return all
}

type apiObject[T any] interface {
	*T
	metav1.Object
}

func add[T any, P apiObject[T]](to map[source.Collection]*collection, api *k8s.Cluster, of source.Collection, namespaced bool) {
	c := &collection{all: RequestFor(of), namespaced: namespaced}
	c.watch = sync.OnceValue(func() *k8s.Watch { return k8s.StartWatch[T, P](api, c.all, &IndexSink[P]{Index: &c.store}) })
	c.list = func(ctx context.Context, caller k8s.Caller, part k8s.Collection, into *source.Store) error {
		return k8s.List[T, P](ctx, api, caller, part, func(obj P) { into.Set(obj) })
	}
	to[of] = c
}

// RequestFor is what to ask an API server for.
func RequestFor(of source.Collection) k8s.Collection {
	all := k8s.Collection{Resource: of.GroupVersionResource, Namespace: of.Namespace}
	if of.Name != "" {
		all.FieldSelector = "metadata.name=" + of.Name
	}
	return all
}

// Held gives a collection whose watch is healthy.
func (s *Source) Held(of source.Collection) *source.Store {
	if c := s.collections[of]; c.watch().Healthy() {
		return &c.store
	}
	return nil
}

// List gives a collection from its watch. While that does not run, it lists once for this Source.
func (s *Source) List(ctx context.Context, of source.Collection, namespace string) *source.Store {
	c := s.collections[of]
	if _, err := AwaitLoad(ctx, c.watch()); err == nil {
		return &c.store
	} else if problem.Is(err, problem.KindNotFound) {
		return nil
	}
	part := c.all
	if c.namespaced && part.Namespace == "" {
		part.Namespace = namespace
	}
	once, _ := s.lists.LoadOrStore(part, sync.OnceValue(func() *source.Store {
		readers := []k8s.Caller{s.caller}
		if of == source.Budgets && !s.caller.AsKubeconfig {
			// A budget that the caller may not list still holds their pods.
			readers = append(readers, k8s.Caller{AsKubeconfig: true})
		}
		return s.listAs(ctx, readers, c, part)
	}))
	return once.(func() *source.Store)()
}

// listAs lists as the first reader who may.
func (s *Source) listAs(ctx context.Context, readers []k8s.Caller, c *collection, part k8s.Collection) *source.Store {
	for _, reader := range readers {
		if !s.can(ctx, reader, part.Access("list")) {
			continue
		}
		own := &source.Store{}
		if err := c.list(ctx, reader, part, own); err != nil {
			s.noteOutage(err)
			return nil
		}
		return own
	}
	return nil
}
