package simulate

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"berth/internal/scheduling/state"
)

// AddNodes writes new nodes like one that exists into a snapshot, which must be the caller's own. They are healthy,
// and run the pods of the DaemonSets among the templates.
func AddNodes(snapshot *state.Snapshot, like *state.NodeInfo, names []string, templates []Template) {
	var daemons []daemon
	for i := range templates {
		if t := &templates[i]; t.Controller.PinsPods() {
			daemons = append(daemons, daemon{t.nodeRules(t.Spec), t.samplePod(snapshot)})
		}
	}
	slices.SortStableFunc(daemons, func(a, b daemon) int { return byImportance(a.pod, b.pod) })
	added := addedNodes{snapshot.Objects.StorageObjects, like.Name, map[string]bool{}}
	for _, name := range names {
		node := nodeLike(like.Node, name)
		snapshot.SetNode(node)
		added.names[name] = true
		for _, d := range daemons {
			n := snapshot.NodeInfo(name)
			if d.rules.admit(node.Object) && !slices.ContainsFunc(d.pod.Requests, func(want state.Resource) bool { return want.Value > n.Free(want.Name) }) {
				snapshot.SetPod(&state.Pod{PodClass: d.pod.PodClass, Name: d.pod.Owner.Name + "/" + name, Node: name, Mounted: true})
			}
		}
	}
	if added.StorageObjects != nil {
		snapshot.Objects.StorageObjects = added
	}
}

type daemon struct {
	rules nodeRules
	pod   *state.Pod
}

// samplePod prefers one that runs, since that has been through admission.
func (t *Template) samplePod(snapshot *state.Snapshot) *state.Pod {
	for p := range snapshot.Bound(t.Pods(snapshot)) {
		return p
	}
	return t.Owned(t.PodFromTemplate(&corev1.PodTemplateSpec{Spec: *t.Spec}, "added"))
}

// nodeLike keeps no label that names the other node, and no taint that tells of its condition.
func nodeLike(like *state.Node, name string) *state.Node {
	node, object := *like, like.Object.DeepCopy()
	hostname := object.Labels[corev1.LabelHostname]
	for key, value := range like.Object.Labels {
		if value == like.Object.Name || value == hostname && hostname != "" {
			object.Labels[key] = name
		}
	}
	object.Name, object.Spec.Unschedulable = name, false
	object.Spec.Taints = slices.DeleteFunc(object.Spec.Taints, func(taint corev1.Taint) bool {
		return state.IsSystemTaint(taint.Key) && !state.IsControlPlaneTaint(taint.Key)
	})
	node.Object, node.Ready, node.Down, node.Marks = object, true, false, 0
	// Nothing has reported its free storage yet.
	node.Planned = true
	return &node
}

// addedNodes have the CSI drivers, and their limits, of the node that they are like.
type addedNodes struct {
	state.StorageObjects
	like  string
	names map[string]bool
}

func (a addedNodes) CSINode(name string) *storagev1.CSINode {
	if a.names[name] {
		name = a.like
	}
	return a.StorageObjects.CSINode(name)
}
