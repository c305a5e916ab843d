package outcome

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"berth/test/sandbox"
)

// pinned is the workload whose template has a nodeName.
const pinned = "pinned"

// drawForWhatIfs fills a world whose nodes are to be lost or drained: from roomy to full, with several workloads of any kind.
func (w *world) drawForWhatIfs() {
	w.cases = 1
	if *thorough {
		w.cases = whatIfsPerWorld
	}
	w.unready, w.deadNode, w.recentlyDead = w.has(15, "an unready pod"), w.has(8, "a dead node"), w.chance(50)
	w.drawNodes(w.between(3, 7))
	hasQuota := w.chance(12)
	w.drawOddWorkloads(hasQuota)
	for i := range w.between(1, 3) {
		w.neighbours = append(w.neighbours, w.drawService(pick(w.dice, deployment, deployment, deployment, statefulSet), fmt.Sprint("other", i)))
	}
	w.drawService(pick(w.dice, deployment, statefulSet), target)
	if w.chance(45) {
		w.drawStorage()
	}
	w.drawLoad()
	for _, pod := range w.bare {
		w.ground = append(w.ground, w.manifestOf(pod))
	}
	if hasQuota {
		w.drawQuota()
	}
	w.drawBudgets()
	w.neighboursFirst = w.chance(50)
	if w.has(6, "a rollout whose pods never get ready") {
		w.badRollout = fmt.Sprintf(`{"spec": {"template": {"metadata": {"annotations": {%q: "true"}}}}}`, sandbox.NeverReady)
	} else if w.has(6, "a rollout whose pods find no node") {
		w.badRollout = `{"spec": {"template": {"spec": {"nodeSelector": {"pool": "mistyped"}}}}}`
	}
}

func (w *world) workloads() []*workload {
	return slices.Concat([]*workload{w.target}, w.neighbours, w.bare)
}

func (w *world) drawService(kind, name string) *workload {
	l := w.drawTarget(kind, name)
	if w.has(15, "emptyDir") {
		l.volumes = []corev1.Volume{{Name: "cache", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}}}
	}
	if w.has(3, "a toleration of the cordon") {
		l.add(toleration(corev1.TaintNodeUnschedulable, nil))
	}
	if w.chance(15) {
		l.add(w.drawPriority())
	}
	return l
}

func (l *workload) add(r rule) { l.rules[r.slot] = r }

func (l *workload) isPerNode() bool { return l.kind == daemonSet || l.mirrorOf != "" }

func small(kind, name string, replicas int) *workload {
	return &workload{kind: kind, name: name, replicas: replicas, millis: 250, memory: "128Mi", scheduling: scheduling{rules: map[slot]rule{}}}
}

// drawOddWorkloads adds those that a drain or their controller treats in a way of its own.
func (w *world) drawOddWorkloads(hasQuota bool) {
	if w.has(35, daemonSet) {
		agent := small(daemonSet, "agent", len(w.nodes))
		agent.add(pick(w.dice, priority("top"), priority("top"), toleration("", nil), nodeSelector("pool", "batch")))
		w.neighbours = append(w.neighbours, agent)
	}
	// A Job gives no sign that a quota has refused it, so nothing would tell that it has settled.
	if !hasQuota && w.has(15, job) {
		batch := small(job, "batch", w.between(1, 2))
		batch.more = []string{fmt.Sprint("backoffLimit: ", pick(w.dice, 0, 0, 1, 6))}
		if w.has(25, "a Job that ignores disruptions") {
			batch.more = append(batch.more, "podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}")
		}
		w.neighbours = append(w.neighbours, batch)
	}
	if w.has(20, "a bare pod") {
		w.bare = append(w.bare, small(barePod, "bare", 1))
	}
	if w.has(6, "a template with a nodeName") {
		w.neighbours = append(w.neighbours, w.onFirstNode(deployment, pinned))
	}
	if w.has(6, "a static pod") {
		static := w.onFirstNode(barePod, "static")
		static.mirrorOf = w.nodes[0].Name
		w.bare = append(w.bare, static)
	}
}

// onFirstNode names that node, which has no taint. It asks for next to nothing and is never preempted, since the kubelet's stand-in refuses no pod.
func (w *world) onFirstNode(kind, name string) *workload {
	l := small(kind, name, 1)
	l.millis = 0
	l.add(priority("top"))
	l.add(rule{slot: "nodeName", addTo: func(spec *corev1.PodSpec) { spec.NodeName = w.nodes[0].Name }})
	return l
}

// drawLoad scales the requests, so that together they come to about a share of the nodes' CPU.
func (w *world) drawLoad() {
	percent, room, asked := pick(w.dice, 25, 40, 55, 55, 70, 85), 0, 0
	if percent >= 70 {
		w.note("tight room")
	}
	for _, node := range w.nodes {
		room += int(node.Allocatable.Cpu().MilliValue())
	}
	scaled := slices.DeleteFunc(w.workloads(), func(l *workload) bool { return l.kind == daemonSet || l.millis == 0 })
	for _, l := range scaled {
		asked += l.replicas * l.millis
	}
	for _, l := range scaled {
		const step = 250
		l.millis = min(max(l.millis*room*percent/100/asked/step, 1)*step, 3000)
	}
}
