package outcome

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	deployment  = "Deployment"
	statefulSet = "StatefulSet"
	daemonSet   = "DaemonSet"
	job         = "Job"
	barePod     = "Pod"
)

var hostPort = []corev1.ContainerPort{{ContainerPort: 80, HostPort: 80}}

// A workload is what one controller is asked to run.
type workload struct {
	kind, name string
	// replicas is for a DaemonSet the number of nodes.
	replicas int
	// millis and memory are what each pod requests.
	millis   int
	memory   string
	hostPort bool
	parallel bool
	volumes  []corev1.Volume
	// claim is the template of a StatefulSet's claims, in YAML.
	claim string
	// more has further fields of its spec, in YAML.
	more []string
	// mirrorOf is the node of a static pod.
	mirrorOf string
	scheduling
}

// scheduling is the part of a workload that edits change.
type scheduling struct {
	rules    map[slot]rule
	strategy strategy
}

// A strategy has rollout settings by their keys.
type strategy map[string]any

// drawTarget draws a workload, and makes it the one that rules, storage and quotas are drawn for.
func (w *world) drawTarget(kind, name string) *workload {
	t := &workload{
		kind: kind, name: name,
		replicas: pick(w.dice, 1, 2, 2, 3, 3, 4), millis: pick(w.dice, 250, 500, 1000, 1000, 1500, 2000),
		memory: pick(w.dice, "128Mi", "1Gi", "3Gi"), hostPort: w.has(10, "a host port"),
	}
	w.target, t.rules = t, map[slot]rule{}
	w.note(t.kind)
	switch t.kind {
	case daemonSet:
		t.replicas, t.millis = len(w.nodes), min(t.millis, 1000)
	case statefulSet:
		t.parallel = w.has(40, "parallel pod management")
	}
	if t.hostPort {
		t.replicas = min(t.replicas, len(w.nodes))
	}
	t.strategy = w.drawStrategy()
	for range pick(w.dice, 0, 0, 1, 1, 2) {
		r := w.drawRule()
		t.rules[r.slot] = r
	}
	return t
}

func (w *world) drawNeighbour(name string) *workload {
	n := &workload{
		kind: deployment, name: name, replicas: w.between(1, 3), millis: pick(w.dice, 500, 1000, 1000, 2000),
		memory: pick(w.dice, "128Mi", "1Gi"), hostPort: w.chance(8),
	}
	n.rules = map[slot]rule{}
	add := func(percent int, r rule) {
		if w.chance(percent) {
			n.rules[r.slot] = r
		}
	}
	add(45, priority(pick(w.dice, "low", "low", "high")))
	add(15, nodeSelector("pool", pick(w.dice, "general", "batch")))
	add(15, toleration("dedicated", nil))
	add(15, toleration(drainKey, pick(w.dice, nil, new(int64(3600)))))
	add(15, podTerm("pod_anti_affinity", pick(w.dice, name, target), hostKey))
	return n
}

func (w *world) drawStrategy() strategy {
	switch w.target.kind {
	case daemonSet:
		if w.has(40, "a DaemonSet that surges") {
			return strategy{"maxSurge": pick[any](w.dice, 1, 2, "50%"), "maxUnavailable": 0}
		}
		return strategy{"maxSurge": 0, "maxUnavailable": pick[any](w.dice, 1, 1, 2, "50%")}
	case statefulSet:
		s := strategy{"partition": 0}
		if w.has(20, "a partition") {
			s["partition"] = w.between(1, w.target.replicas)
		}
		// Drawn on every version, so that a seed gives the same world on each.
		if unavailable := pick[any](w.dice, 1, 1, 2, "50%"); w.statefulMaxUnavailable {
			s["maxUnavailable"] = unavailable
		}
		return s
	}
	if w.has(15, "Recreate") {
		return strategy{"type": "Recreate"}
	}
	budget := pick(w.dice, [2]any{"25%", "25%"}, [2]any{"25%", "25%"}, [2]any{1, 0}, [2]any{0, 1}, [2]any{1, 1}, [2]any{"100%", 0}, [2]any{"50%", "50%"}, [2]any{0, "100%"})
	return strategy{"type": "RollingUpdate", "maxSurge": budget[0], "maxUnavailable": budget[1]}
}

func (s strategy) yaml() string {
	if s["type"] == "Recreate" {
		return "{type: Recreate}"
	}
	rolling := maps.Clone(s)
	delete(rolling, "type")
	return "{type: RollingUpdate, rollingUpdate: " + asJSON(rolling) + "}"
}

func (w *world) manifestOf(l *workload) string {
	template := w.template(l)
	spec := append([]string{"template: " + asJSON(template)}, l.more...)
	switch l.kind {
	case barePod:
		if template.Name = l.name; l.mirrorOf != "" {
			template.Annotations = map[string]string{corev1.MirrorPodAnnotationKey: "mirror"}
			template.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "Node", Name: l.mirrorOf, UID: "node", Controller: new(true)}}
		}
		return asJSON(corev1.Pod{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: barePod}, ObjectMeta: template.ObjectMeta, Spec: template.Spec})
	case job:
		return w.manifest("batch/v1", job, l.name, "spec: {parallelism: %d, %s}", l.replicas, strings.Join(spec, ", "))
	case deployment, statefulSet:
		spec = append(spec, fmt.Sprint("replicas: ", l.replicas))
	}
	spec = append(spec, "selector: {matchLabels: {app: "+l.name+"}}")
	if l.strategy != nil && l.kind == deployment {
		spec = append(spec, "strategy: "+l.strategy.yaml())
	} else if l.strategy != nil {
		spec = append(spec, "updateStrategy: "+l.strategy.yaml())
	}
	if l.parallel {
		spec = append(spec, "podManagementPolicy: Parallel")
	}
	if l.claim != "" {
		spec = append(spec, "volumeClaimTemplates: ["+l.claim+"]")
	}
	return w.manifest("apps/v1", l.kind, l.name, "spec: {%s}", strings.Join(spec, ", "))
}

func (w *world) template(l *workload) corev1.PodTemplateSpec {
	container := corev1.Container{Name: "c", Image: "c", Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{
		corev1.ResourceCPU: *resource.NewMilliQuantity(int64(l.millis), resource.DecimalSI), corev1.ResourceMemory: resource.MustParse(l.memory),
	}}}
	if l.hostPort {
		container.Ports = hostPort
	}
	spec := corev1.PodSpec{
		Containers: []corev1.Container{container}, Volumes: l.volumes,
		NodeSelector: map[string]string{worldKey: w.name}, TerminationGracePeriodSeconds: new(w.gracePeriod()),
	}
	if l.kind == job {
		spec.RestartPolicy = corev1.RestartPolicyNever
	}
	for _, slot := range slices.Sorted(maps.Keys(l.rules)) {
		l.rules[slot].addTo(&spec)
	}
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": l.name, worldKey: w.name}}, Spec: spec}
}

func asJSON(value any) string {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(encoded)
}
