package source

import (
	"cmp"
	"errors"
	"fmt"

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
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"berth/internal/kinds"
	"berth/internal/scheduling/state"
)

// Files is a Source made of Kubernetes objects in files. Its pods are taken to be all that there are. Any other
// collection of which it has no object is unknown, since a dump seldom has every kind; completeStorage has the exceptions.
type Files struct {
	// Pools are the declared ones.
	Pools []state.Pool

	catalogue *kinds.Catalogue
	snapshot  *state.Snapshot
	stores    map[Collection]*Store
	events    Store
	manifests map[objectKey]*manifest
	// workloads are in the order of the files.
	workloads []objectKey
}

type objectKey struct {
	schema.GroupKind
	namespace, name string
}

// ReadFiles reads files and folders of YAML or JSON, as kubectl get writes them or kubectl apply takes them.
// An object replaces an earlier one of the same name.
func ReadFiles(catalogue *kinds.Catalogue, paths ...string) (*Files, error) {
	f := &Files{catalogue: catalogue, snapshot: state.NewSnapshot(), stores: map[Collection]*Store{}, manifests: map[objectKey]*manifest{}}
	for _, path := range paths {
		found := false
		err := eachManifest(path, func(m *manifest) error {
			found = true
			return f.add(m)
		})
		if err != nil {
			return nil, err
		}
		if !found {
			return nil, fmt.Errorf("%s holds no Kubernetes object", path)
		}
	}
	f.completeStorage()
	return f, nil
}

// A fileKind says how to read a kind that bears on placement.
type fileKind struct {
	collection    Collection
	clusterScoped bool
	blank         func() metav1.Object
}

func blank[T any]() metav1.Object { return any(new(T)).(metav1.Object) }

var fileKinds = map[string]fileKind{
	"Node":                                {clusterScoped: true, blank: blank[corev1.Node]},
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

func keyOf(kind schema.GroupKind, namespace, name string) objectKey {
	if fileKinds[kind.String()].clusterScoped {
		return objectKey{kind, "", name}
	}
	return objectKey{kind, cmp.Or(namespace, metav1.NamespaceDefault), name}
}

func (f *Files) add(m *manifest) error {
	key := keyOf(m.GroupVersionKind().GroupKind(), m.Metadata.Namespace, m.Metadata.Name)
	kind, bears := fileKinds[key.String()]
	isWorkload := f.catalogue.IsWorkload(key.GroupKind)
	if key.name == "" && (bears || isWorkload) {
		return errors.New("the object has no metadata.name")
	}
	if isWorkload && f.manifests[key] == nil {
		f.workloads = append(f.workloads, key)
	}
	if f.manifests[key] = m; !bears {
		return nil
	}
	obj := kind.blank()
	if loose, ok := obj.(*unstructured.Unstructured); ok {
		loose.Object = f.content(key)
	} else if err := utiljson.Unmarshal(m.data, obj); err != nil {
		return err
	}
	obj.SetNamespace(key.namespace)
	f.index(obj, kind.collection)
	return nil
}

// index fills in what the API server would, for objects that were written by hand.
func (f *Files) index(obj metav1.Object, c Collection) {
	switch obj := obj.(type) {
	case *corev1.Node:
		if obj.Status.Allocatable == nil {
			obj.Status.Allocatable = obj.Status.Capacity
		}
		f.snapshot.SetNode(state.NewNode(obj))
		return
	case *corev1.Pod:
		f.snapshot.SetPod(state.NewPod(obj))
		return
	case *corev1.Event:
		f.events.Set(obj)
		return
	case *resourcev1.ResourceClaim:
		defaultDeviceRequests(obj.Spec.Devices.Requests)
	case *resourcev1.ResourceClaimTemplate:
		defaultDeviceRequests(obj.Spec.Spec.Devices.Requests)
	case *corev1.Namespace:
		metav1.SetMetaDataLabel(&obj.ObjectMeta, corev1.LabelMetadataName, obj.Name)
	}
	if c.Namespace != "" && c.Namespace != obj.GetNamespace() || c.Name != "" && c.Name != obj.GetName() {
		return
	}
	if f.stores[c] == nil {
		f.stores[c] = &Store{}
	}
	settleStorage(obj)
	f.stores[c].Set(obj)
}

// content gives a private copy of an object, or nil if there is none.
func (f *Files) content(key objectKey) map[string]any {
	m := f.manifests[key]
	if m == nil {
		return nil
	}
	var object unstructured.Unstructured
	_ = utiljson.Unmarshal(m.data, &object.Object) // it has been read as a JSON object once
	object.SetGroupVersionKind(m.GroupVersionKind())
	object.SetNamespace(key.namespace)
	if spec, _ := object.Object["spec"].(map[string]any); spec != nil && spec["strategy"] == nil && key.String() == "Deployment.apps" {
		// The API server fills it in, and the catalogue looks for the rollout settings below it.
		spec["strategy"] = map[string]any{"type": string(appsv1.RollingUpdateDeploymentStrategyType)}
	}
	return object.Object
}
