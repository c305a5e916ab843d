package offline

import (
	"cmp"
	"crypto/sha256"
	stdjson "encoding/json"
	"fmt"

	"github.com/go-json-experiment/json"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"berth/internal/apply"
	"berth/internal/i18n"
	"berth/internal/manifest"
	"berth/internal/scheduling/state"
	"berth/internal/source"
)

// onlyVersion is the resourceVersion of every list, and of an object that was written without one.
const onlyVersion = "1"

func kindOf(object *manifest.Object) (kind source.Kind, bears bool) {
	kind, bears = source.Kinds[object.GroupKind().String()]
	return kind, bears
}

// admit checks an object, and fills in what the API server would for one that was written by hand.
func (r *resource) admit(written *manifest.Object, defaultNamespace string) (*Object, error) {
	if written.Name == "" {
		return nil, written.Refuse(i18n.T("the object has no metadata.name"))
	}
	decoded, err := decode(written)
	if err != nil {
		return nil, err
	}
	o := &Object{Object: manifest.Object{GroupVersionKind: written.GroupVersionKind, Name: written.Name}, labels: decoded.GetLabels()}
	if r.Namespaced {
		o.Namespace = cmp.Or(written.Namespace, defaultNamespace, metav1.NamespaceDefault)
	}
	if isBuiltIn(r.Group) {
		o.Version = r.Version
	}
	o.index(decoded)
	switch decoded.(type) {
	case *appsv1.Deployment, *metav1.PartialObjectMetadata:
		// Workloads keep the fields that their API type lacks, and gain none that it would add.
		content := written.Content()
		apply.DefaultStrategy(content)
		decoded = &unstructured.Unstructured{Object: content}
	}
	return o, o.store(decoded)
}

// decode gives an object's API type if it bears on placement, and otherwise its metadata.
func decode(object *manifest.Object) (metav1.Object, error) {
	if kind, bears := kindOf(object); bears {
		return kind.Decode(object)
	}
	if blank := source.WorkloadTypes[object.GroupKind().String()]; blank != nil {
		if err := object.Decode(blank()); err != nil {
			return nil, err
		}
	}
	metadata := &metav1.PartialObjectMetadata{}
	return metadata, object.Decode(metadata)
}

func (o *Object) index(decoded metav1.Object) {
	switch decoded := decoded.(type) {
	case *corev1.Node:
		for _, condition := range decoded.Status.Conditions {
			if condition.Type == corev1.NodeReady {
				o.seen = condition.LastHeartbeatTime.Time
			}
		}
	case *corev1.Pod:
		o.fields = fields.Set{"spec.nodeName": decoded.Spec.NodeName, "status.phase": string(decoded.Status.Phase)}
		owner := state.OwnerOf(decoded)
		if parent, found := owner.Parent(o.labels); found {
			owner = parent
		}
		o.controller, o.seen = schema.GroupKind{Group: owner.Group, Kind: owner.Kind}, decoded.CreationTimestamp.Time
	case *corev1.Event:
		o.fields, o.seen = fields.Set{"reason": decoded.Reason}, decoded.LastTimestamp.Time
	case *corev1.PersistentVolumeClaim:
		if source.IsBound(decoded) {
			o.reserves = decoded.Spec.VolumeName
		}
	}
}

// store encodes the object as it is served.
func (o *Object) store(decoded metav1.Object) (err error) {
	decoded.(runtime.Object).GetObjectKind().SetGroupVersionKind(o.GroupVersionKind)
	decoded.SetNamespace(o.Namespace)
	decoded.SetResourceVersion(cmp.Or(decoded.GetResourceVersion(), onlyVersion))
	if decoded.GetUID() == "" {
		sum := sha256.Sum256([]byte(o.GroupKind().String() + "/" + o.Namespace + "/" + o.Name))
		decoded.SetUID(types.UID(fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])))
	}
	if loose, is := decoded.(*unstructured.Unstructured); is {
		o.JSON, err = json.Marshal(loose.Object)
	} else {
		o.JSON, err = stdjson.Marshal(decoded) // the API types' tags mean what this package takes them to
	}
	return err
}
