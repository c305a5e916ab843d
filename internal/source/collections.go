package source

import (
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	resourcev1 "k8s.io/api/resource/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// A Collection is the objects of one resource. Namespace and Name, if set, narrow it.
type Collection struct {
	schema.GroupVersionResource
	Namespace, Name string
}

// The resources that a Snapshot is made from.
var (
	Nodes = corev1.SchemeGroupVersion.WithResource("nodes")
	Pods  = corev1.SchemeGroupVersion.WithResource("pods")
)

// The collections that a Source lists. NodePools holds unstructured objects; each other, those of its API type.
var (
	Namespaces       = Collection{GroupVersionResource: corev1.SchemeGroupVersion.WithResource("namespaces")}
	LimitRanges      = Collection{GroupVersionResource: corev1.SchemeGroupVersion.WithResource("limitranges")}
	Quotas           = Collection{GroupVersionResource: corev1.SchemeGroupVersion.WithResource("resourcequotas")}
	Claims           = Collection{GroupVersionResource: corev1.SchemeGroupVersion.WithResource("persistentvolumeclaims")}
	Volumes          = Collection{GroupVersionResource: corev1.SchemeGroupVersion.WithResource("persistentvolumes")}
	StorageClasses   = Collection{GroupVersionResource: storagev1.SchemeGroupVersion.WithResource("storageclasses")}
	CSIDrivers       = Collection{GroupVersionResource: storagev1.SchemeGroupVersion.WithResource("csidrivers")}
	CSINodes         = Collection{GroupVersionResource: storagev1.SchemeGroupVersion.WithResource("csinodes")}
	Capacities       = Collection{GroupVersionResource: storagev1.SchemeGroupVersion.WithResource("csistoragecapacities")}
	Attachments      = Collection{GroupVersionResource: storagev1.SchemeGroupVersion.WithResource("volumeattachments")}
	RuntimeClasses   = Collection{GroupVersionResource: nodev1.SchemeGroupVersion.WithResource("runtimeclasses")}
	PriorityClasses  = Collection{GroupVersionResource: schedulingv1.SchemeGroupVersion.WithResource("priorityclasses")}
	Budgets          = Collection{GroupVersionResource: policyv1.SchemeGroupVersion.WithResource("poddisruptionbudgets")}
	PodAutoscalers   = Collection{GroupVersionResource: autoscalingv1.SchemeGroupVersion.WithResource("horizontalpodautoscalers")}
	DeviceClasses    = Collection{GroupVersionResource: resourcev1.SchemeGroupVersion.WithResource("deviceclasses")}
	DeviceSlices     = Collection{GroupVersionResource: resourcev1.SchemeGroupVersion.WithResource("resourceslices")}
	DeviceTaintRules = Collection{GroupVersionResource: resourcev1.SchemeGroupVersion.WithResource("devicetaintrules")}
	DeviceClaims     = Collection{GroupVersionResource: resourcev1.SchemeGroupVersion.WithResource("resourceclaims")}
	DeviceTemplates  = Collection{GroupVersionResource: resourcev1.SchemeGroupVersion.WithResource("resourceclaimtemplates")}
	NodePools        = Collection{GroupVersionResource: schema.GroupVersionResource{Group: "karpenter.sh", Version: "v1", Resource: "nodepools"}}
	// The Cluster Autoscaler leaves this ConfigMap even where it runs out of sight, in a managed control plane.
	AutoscalerStatus  = Collection{corev1.SchemeGroupVersion.WithResource("configmaps"), metav1.NamespaceSystem, "cluster-autoscaler-status"}
	SystemDeployments = Collection{appsv1.SchemeGroupVersion.WithResource("deployments"), metav1.NamespaceSystem, ""}
)
