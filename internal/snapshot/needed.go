package snapshot

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/kinds"
	"berth/internal/preview"
	"berth/internal/scheduling/state"
)

// needed learns from the pods which revisions and events an answer can use. A cluster keeps many more.
type needed struct {
	catalogue *kinds.Catalogue
	// revisions are the objects that pods were made from.
	revisions map[state.Ref]bool
	// pending has the UID of each pod that has no node.
	pending map[state.Ref]string
}

func newNeeded(catalogue *kinds.Catalogue) *needed {
	return &needed{catalogue, map[state.Ref]bool{}, map[state.Ref]string{}}
}

var replicaSetKind = schema.GroupKind{Group: "apps", Kind: "ReplicaSet"}

func refTo(object *unstructured.Unstructured) state.Ref {
	kind := object.GroupVersionKind()
	return state.Ref{Group: kind.Group, Kind: kind.Kind, Namespace: object.GetNamespace(), Name: object.GetName()}
}

func refToOwner(owner kinds.Owner, namespace string) state.Ref {
	return state.Ref{Group: owner.Group, Kind: owner.Kind, Namespace: namespace, Name: owner.Name}
}

func textAt(object *unstructured.Unstructured, path ...string) string {
	text, _, _ := unstructured.NestedString(object.Object, path...)
	return text
}

// keeps must be given the pods first.
func (n *needed) keeps(object *unstructured.Unstructured) bool {
	switch object.GroupVersionKind().GroupKind() {
	case podKind:
		n.learn(object)
	case revisionKind:
		return n.revisions[refTo(object)]
	case replicaSetKind:
		wanted, _, _ := unstructured.NestedInt64(object.Object, "spec", "replicas")
		return wanted > 0 || n.revisions[refTo(object)] || !n.isControlled(object)
	case eventKind:
		about := state.Ref{Kind: textAt(object, "involvedObject", "kind"), Namespace: object.GetNamespace(), Name: textAt(object, "involvedObject", "name")}
		// What was said of an earlier pod of the name, which ran, can name the Secrets that it mounted.
		uid, pending := n.pending[about]
		return pending && uid == textAt(object, "involvedObject", "uid") || textAt(object, "reason") == preview.FailedCreate
	}
	return true
}

func (n *needed) isControlled(object *unstructured.Unstructured) bool {
	owner := metav1.GetControllerOfNoCopy(object)
	return owner != nil && n.catalogue.IsWorkload(schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind())
}

func (n *needed) learn(pod *unstructured.Unstructured) {
	if textAt(pod, "spec", "nodeName") == "" {
		n.pending[refTo(pod)] = string(pod.GetUID())
	}
	owner := state.OwnerOf(pod)
	n.revisions[refToOwner(owner, pod.GetNamespace())] = true
	row := n.catalogue.Find(schema.GroupVersionKind{Group: owner.Group, Kind: owner.Kind})
	if row == nil {
		return
	}
	if kept, found := owner.RevisionOf(pod.GetLabels()[row.HashLabel], owner); found {
		n.revisions[state.Ref{Group: kept.Kind.Group, Kind: kept.Kind.Kind, Namespace: pod.GetNamespace(), Name: kept.Name}] = true
	}
}
