// Package sourcetest writes small clusters for tests of the questions that are asked of a Source.
package sourcetest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"berth/internal/kinds"
	st "berth/internal/scheduling/schedulingtest"
)

// A World is Kubernetes objects in flow YAML.
type World []string

// With adds objects. A later one replaces an earlier one of the same name.
func (w World) With(more ...World) World { return slices.Concat(append([]World{w}, more...)...) }

// Files reads the objects as a Source.
func (w World) Files(t testing.TB) *Files {
	t.Helper()
	catalogue, err := kinds.Load()
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "world.yaml")
	if err := os.WriteFile(path, []byte("---\n"+strings.Join(w, "\n---\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	files, err := ReadFiles(catalogue, path)
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// Object is any object in the default namespace.
func Object(apiVersion, kind, name, rest string) World {
	return World{fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}, %s}", apiVersion, kind, name, rest)}
}

// Node has 4 CPUs, and a GPU if its name says so. One named dead has stopped.
func Node(name, labels, taints string) World {
	ready, gpus := "True", 0
	if name == "dead" {
		ready, taints = "Unknown", "{key: node.kubernetes.io/unreachable, effect: NoSchedule}"
	}
	if strings.HasPrefix(name, "gpu") {
		gpus = 1
	}
	return World{fmt.Sprintf(`{apiVersion: v1, kind: Node, metadata: {name: %s, labels: {kubernetes.io/hostname: %[1]s, %s}}, spec: {taints: [%s]},
    status: {allocatable: {cpu: 4, pods: 110, example.com/gpu: %d}, conditions: [{type: Ready, status: "%s"}]}}`, name, labels, taints, gpus, ready)}
}

// PlainNodes have no label but their host name.
func PlainNodes(names ...string) (w World) {
	for _, name := range names {
		w = w.With(Node(name, "", ""))
	}
	return w
}

// PriorityClass is one that may preempt.
func PriorityClass(name string, value int) World {
	return Object("scheduling.k8s.io/v1", "PriorityClass", name, fmt.Sprint("value: ", value))
}

// Disk is a claim named data, and the volume that it is bound to.
func Disk(volumeSpec string) World {
	return World{st.Volume("data", "accessModes: [ReadWriteOnce], "+volumeSpec), st.Claim("data", "volumeName: data")}
}

// Requests is the part of a pod spec that has one container.
func Requests(resources string) string {
	return "containers: [{name: main, image: app, resources: {requests: {" + resources + "}}}]"
}

// Workload has one pod for each node named. A node of "" leaves it pending, and one that ends in ! has it unready.
func Workload(kind, name, spec, podSpec string, nodes ...string) World {
	apiVersion, owner, hash := "apps/v1", "kind: "+kind+", name: "+name, "controller-revision-hash"
	switch kind {
	case "Deployment":
		owner, hash = "kind: ReplicaSet, name: "+name+"-v1", "pod-template-hash"
	case "Rollout":
		apiVersion, owner, hash = "argoproj.io/v1alpha1", "kind: ReplicaSet, name: "+name+"-v1", "rollouts-pod-template-hash"
	}
	w := Object(apiVersion, kind, name, fmt.Sprintf(`spec: {replicas: %d, selector: {matchLabels: {app: %s}}, template: {metadata: {labels: {app: %[2]s}}, spec: {%s}}, %s},
    status: {replicas: %[1]d, updatedReplicas: %[1]d, updatedNumberScheduled: %[1]d}`, len(nodes), name, podSpec, spec))
	for i, on := range nodes {
		on, unready := strings.CutSuffix(on, "!")
		status := fmt.Sprintf(`phase: Running, conditions: [{type: Ready, status: "%s"}]`, map[bool]string{false: "True", true: "False"}[unready])
		if on == "" {
			status = "phase: Pending"
		}
		w = append(w, fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: %s-%d, labels: {app: %[1]s, %[3]s: v1}, ownerReferences: [{apiVersion: apps/v1, %s, controller: true}]},
    spec: {nodeName: "%s", %s}, status: {%s}}`, name, i, hash, owner, on, podSpec, status))
	}
	return w
}

// Replacing rewrites the objects, by pairs of old and new text.
func (w World) Replacing(pairs ...string) (changed World) {
	for _, object := range w {
		changed = append(changed, strings.NewReplacer(pairs...).Replace(object))
	}
	return changed
}

// Unmounted leaves the unready pods waiting for their volumes.
func (w World) Unmounted() World {
	return w.Replacing(`phase: Running, conditions: [{type: Ready, status: "False"}]`, "phase: Pending")
}

// Terminating has a pod deleted long ago.
func (w World) Terminating(pod string) World {
	return w.Replacing("name: "+pod+",", "name: "+pod+", deletionTimestamp: 2020-01-01T00:00:00Z,")
}
