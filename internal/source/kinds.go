package source

import (
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	resourcev1 "k8s.io/api/resource/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	volumehelper "k8s.io/component-helpers/storage/volume"

	"berth/internal/manifest"
)

// A Kind says how to read a kind that bears on placement.
type Kind struct {
	// Collection is zero for nodes, pods and events, which no Store holds.
	Collection    Collection
	ClusterScoped bool
	blank         func() metav1.Object
}

func blank[T any]() metav1.Object { return any(new(T)).(metav1.Object) }

// Kinds are by the name that schema.GroupKind prints.
var Kinds = map[string]Kind{
	"Node":                                {ClusterScoped: true, blank: blank[corev1.Node]},
	"Pod":                                 {blank: blank[corev1.Pod]},
	"Event":                               {blank: blank[corev1.Event]},
	"Namespace":                           {Namespaces, true, blank[corev1.Namespace]},
	"LimitRange":                          {LimitRanges, false, blank[corev1.LimitRange]},
	"ResourceQuota":                       {Quotas, false, blank[corev1.ResourceQuota]},
	"PersistentVolumeClaim":               {Claims, false, blank[corev1.PersistentVolumeClaim]},
	"PersistentVolume":                    {Volumes, true, blank[corev1.PersistentVolume]},
	"StorageClass.storage.k8s.io":         {StorageClasses, true, blank[storagev1.StorageClass]},
	"CSIDriver.storage.k8s.io":            {CSIDrivers, true, blank[storagev1.CSIDriver]},
	"CSINode.storage.k8s.io":              {CSINodes, true, blank[storagev1.CSINode]},
	"CSIStorageCapacity.storage.k8s.io":   {Capacities, false, blank[storagev1.CSIStorageCapacity]},
	"VolumeAttachment.storage.k8s.io":     {Attachments, true, blank[storagev1.VolumeAttachment]},
	"RuntimeClass.node.k8s.io":            {RuntimeClasses, true, blank[nodev1.RuntimeClass]},
	"PriorityClass.scheduling.k8s.io":     {PriorityClasses, true, blank[schedulingv1.PriorityClass]},
	"PodDisruptionBudget.policy":          {Budgets, false, blank[policyv1.PodDisruptionBudget]},
	"HorizontalPodAutoscaler.autoscaling": {PodAutoscalers, false, blank[autoscalingv1.HorizontalPodAutoscaler]},
	"EC2NodeClass.karpenter.k8s.aws":      {NodeClasses[0], true, blank[unstructured.Unstructured]},
	"NodeClass.eks.amazonaws.com":         {NodeClasses[1], true, blank[unstructured.Unstructured]},
	"NodePool.karpenter.sh":               {NodePools, true, blank[unstructured.Unstructured]},
	"ConfigMap":                           {AutoscalerStatus, false, blank[corev1.ConfigMap]},
	"Deployment.apps":                     {SystemDeployments, false, blank[appsv1.Deployment]},

	"DeviceClass.resource.k8s.io":           {DeviceClasses, true, blank[resourcev1.DeviceClass]},
	"ResourceSlice.resource.k8s.io":         {DeviceSlices, true, blank[resourcev1.ResourceSlice]},
	"DeviceTaintRule.resource.k8s.io":       {DeviceTaintRules, true, blank[resourcev1.DeviceTaintRule]},
	"ResourceClaim.resource.k8s.io":         {DeviceClaims, false, blank[resourcev1.ResourceClaim]},
	"ResourceClaimTemplate.resource.k8s.io": {DeviceTemplates, false, blank[resourcev1.ResourceClaimTemplate]},
}

// WorkloadTypes give the API types of the built-in kinds that hold pod templates. Objects are decoded into them only to be checked.
var WorkloadTypes = map[string]func() metav1.Object{
	"Deployment.apps": blank[appsv1.Deployment], "StatefulSet.apps": blank[appsv1.StatefulSet], "DaemonSet.apps": blank[appsv1.DaemonSet],
	"ReplicaSet.apps": blank[appsv1.ReplicaSet], "ControllerRevision.apps": blank[appsv1.ControllerRevision],
	"Job.batch": blank[batchv1.Job], "CronJob.batch": blank[batchv1.CronJob],
	"ReplicationController": blank[corev1.ReplicationController], "PodTemplate": blank[corev1.PodTemplate], "Pod": blank[corev1.Pod],
}

// Decode reads an object as the type that its collection holds, and fills in what the API server and the volume
// controller would, for one that was written by hand.
func (k Kind) Decode(object *manifest.Object) (metav1.Object, error) {
	obj := k.blank()
	if loose, is := obj.(*unstructured.Unstructured); is {
		loose.Object = object.Content()
	} else if err := object.Decode(obj); err != nil {
		return nil, err
	}
	switch obj := obj.(type) {
	case *corev1.Node:
		if obj.Status.Allocatable == nil {
			obj.Status.Allocatable = obj.Status.Capacity
		}
	case *resourcev1.ResourceClaim:
		defaultDeviceRequests(obj.Spec.Devices.Requests)
	case *resourcev1.ResourceClaimTemplate:
		defaultDeviceRequests(obj.Spec.Spec.Devices.Requests)
	case *corev1.Namespace:
		metav1.SetMetaDataLabel(&obj.ObjectMeta, corev1.LabelMetadataName, obj.Name)
	}
	settleStorage(obj)
	return obj, nil
}

// Holds reports whether an object of its resource is in the collection.
func (c Collection) Holds(namespace, name string) bool {
	return (c.Namespace == "" || c.Namespace == namespace) && (c.Name == "" || c.Name == name)
}

// settleStorage does what the volume controller would, for objects that were written by hand and have no status.
func settleStorage(obj metav1.Object) {
	switch obj := obj.(type) {
	case *corev1.PersistentVolume:
		if obj.Status.Phase == "" {
			obj.Status.Phase = corev1.VolumeAvailable
		}
	case *corev1.PersistentVolumeClaim:
		if obj.Status.Phase == "" && obj.Spec.VolumeName != "" {
			metav1.SetMetaDataAnnotation(&obj.ObjectMeta, volumehelper.AnnBindCompleted, "yes")
		}
	}
}
