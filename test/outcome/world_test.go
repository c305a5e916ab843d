package outcome

import (
	"fmt"
	"math/rand/v2"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"berth/test/sandbox"
)

const (
	// worldKey labels all that a world owns. Its pods select it, and so keep to its nodes.
	worldKey = "world"
	zoneKey  = corev1.LabelTopologyZone
	hostKey  = corev1.LabelHostname
	target   = "target"
)

// fixtures are what all worlds share.
const fixtures = `
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: low}, value: -100}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1000}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: top}, value: 2000}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: patient}, value: 1000, preemptionPolicy: Never}
---
{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: disk.csi.sandbox}, spec: {attachRequired: true}}
---
{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: sized.csi.sandbox}, spec: {attachRequired: true, storageCapacity: true}}
---
{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: share.csi.sandbox}, spec: {attachRequired: false}}
`

// A world is a few nodes and a namespace, both called after its seed, as drawn before any of it exists.
type world struct {
	dice
	seed uint64
	name string
	// cases is how many things are done to it, one after another.
	cases int
	// statefulMaxUnavailable says whether the cluster keeps that field.
	statefulMaxUnavailable bool

	nodes []sandbox.Node
	zones []string
	// The ground is there before the workloads, and limits come after them. Both are in YAML.
	ground, limits []string
	target         *workload
	neighbours     []*workload
	// bare are pods in the ground that count as workloads.
	bare []*workload
	// neighboursFirst gives them the first choice of room.
	neighboursFirst bool
	// unready makes one of the target's pods fail its probe, and deadNode stops a node.
	unready, deadNode bool
	// recentlyDead leaves the target's pods on that node until the first edit has settled.
	recentlyDead bool
	// badRollout is a patch of the target, after which its new pods do not run.
	badRollout string

	features map[string]bool
}

func emptyWorld(seed uint64, statefulMaxUnavailable bool) *world {
	return &world{
		dice: dice{rand.New(rand.NewPCG(seed, 0))}, seed: seed, name: fmt.Sprint("w", seed),
		statefulMaxUnavailable: statefulMaxUnavailable, features: map[string]bool{},
	}
}

// drawForEdits fills a world whose target is to be edited.
func (w *world) drawForEdits() {
	w.cases = w.between(2, 4)
	w.unready, w.deadNode, w.recentlyDead = w.has(8, "an unready pod"), w.has(8, "a dead node"), w.chance(50)
	w.drawNodes(w.between(2, 5))
	w.drawBarePods()
	for i := range pick(w.dice, 0, 0, 1, 1, 1, 2) {
		w.neighbours = append(w.neighbours, w.drawNeighbour(fmt.Sprint("other", i)))
	}
	w.target, w.neighboursFirst = w.drawTarget(pick(w.dice, deployment, deployment, deployment, statefulSet, statefulSet, daemonSet), target), w.chance(30)
	if w.target.kind != daemonSet && w.chance(35) {
		w.drawStorage()
	}
	if w.chance(20) {
		w.drawQuota()
	}
	if len(w.neighbours) > 0 && w.has(30, "a disruption budget") {
		w.limits = append(w.limits, w.manifest("policy/v1", "PodDisruptionBudget", "budget",
			"spec: {maxUnavailable: %d, selector: {matchLabels: {app: %s}}}", w.IntN(2), w.neighbours[0].name))
	}
}

// has gives the world a feature so often in a hundred.
func (w *world) has(percent int, feature string) bool {
	has := w.chance(percent)
	if has {
		w.note(feature)
	}
	return has
}

func (w *world) note(feature string) { w.features[feature] = true }

// manifest writes an object of this world. The namespace is dropped from those that have none.
func (w *world) manifest(apiVersion, kind, name, body string, args ...any) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s, namespace: %s, labels: {%s: %[4]s}}, %[6]s}",
		apiVersion, kind, name, w.name, worldKey, fmt.Sprintf(body, args...))
}

func (w *world) drawNodes(count int) {
	for i := range min(count, w.between(2, 3)) {
		w.zones = append(w.zones, fmt.Sprintf("%s-%c", w.name, 'a'+i))
	}
	for i := range count {
		node := sandbox.Node{
			Name:   fmt.Sprint(w.name, "-", i),
			Labels: map[string]string{worldKey: w.name, zoneKey: w.zones[i%len(w.zones)], "pool": pick(w.dice, "general", "general", "batch")},
			Allocatable: corev1.ResourceList{
				corev1.ResourceCPU:    resource.MustParse(pick(w.dice, "2", "2", "3", "4", "8")),
				corev1.ResourceMemory: resource.MustParse(pick(w.dice, "4Gi", "8Gi", "16Gi")),
			},
		}
		if i > 0 && w.has(15, "a tainted node") {
			effect := pick(w.dice, corev1.TaintEffectNoSchedule, corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute, corev1.TaintEffectPreferNoSchedule)
			node.Taints = []corev1.Taint{{Key: "dedicated", Value: "batch", Effect: effect}}
		}
		w.nodes = append(w.nodes, node)
	}
}

// drawBarePods takes room with pods that nothing replaces.
func (w *world) drawBarePods() {
	for i, node := range w.nodes {
		if len(node.Taints) > 0 || !w.chance(30) {
			continue
		}
		w.ground = append(w.ground, w.manifest("v1", "Pod", fmt.Sprint("bare", i),
			"spec: {nodeName: %s, priorityClassName: %q, terminationGracePeriodSeconds: %d, containers: [{name: c, image: c, resources: {requests: {cpu: %d}}}]}",
			node.Name, pick(w.dice, "", "", "low", "top"), w.gracePeriod(), node.Allocatable.Cpu().Value()-int64(w.IntN(2))))
	}
}

// gracePeriod is short where pods stay terminating, for a quota counts them until it is over.
func (w *world) gracePeriod() int64 {
	if w.deadNode {
		return 1
	}
	return 600
}

// drawQuota leaves the target little room or none, in all or in one scope.
func (w *world) drawQuota() {
	pods, millis := w.target.replicas, w.target.replicas*w.target.millis
	scope := pick(w.dice, "", "", "scopes: [NotBestEffort]", "scopes: [NotTerminating]", "scopes: [Terminating]", "class", "class", "class")
	if scope == "class" {
		w.note("a quota for a priority class")
		scope = "scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [high, patient]}]}"
		pods, millis = w.IntN(pods+1), w.IntN(pods+1)*w.target.millis
	} else {
		w.note("a quota")
		for _, other := range slices.Concat(w.neighbours, w.bare) {
			pods, millis = pods+other.replicas, millis+other.replicas*other.millis
		}
	}
	spare, when := pick(w.dice, 0, 0, 1, 2), &w.limits
	if pods > 2 && millis > w.target.millis && w.has(30, "a quota that refuses pods already") {
		spare, when = -1, &w.ground
	}
	hard := pick(w.dice, fmt.Sprint("pods: ", pods+spare), fmt.Sprintf("requests.cpu: %dm", millis+spare*w.target.millis))
	*when = append(*when, w.manifest("v1", "ResourceQuota", "quota", "spec: {hard: {%s}, %s}", hard, scope))
}
