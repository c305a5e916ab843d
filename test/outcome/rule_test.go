package outcome

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A slot holds at most one rule of a workload.
type slot string

// A rule is a row as Berth's API takes it, and the same as a pod spec has it.
type rule struct {
	slot    slot
	section string
	row     any
	addTo   func(*corev1.PodSpec)
}

func newRule(section, key string, row any, addTo func(*corev1.PodSpec)) rule {
	return rule{slot(section + " " + key), section, row, addTo}
}

// drawRule makes a rule for the target such as operators write, now and then with a slip.
func (w *world) drawRule() rule {
	draws := []func() rule{w.drawSelector, w.drawSelector, w.drawNodeAffinity, w.drawToleration, w.drawPriority, w.drawPriority}
	if w.target.kind != daemonSet {
		draws = append(draws, w.drawPodTerm, w.drawPodTerm, w.drawSpread, w.drawSpread)
	}
	return pick(w.dice, draws...)()
}

func (w *world) drawSelector() rule {
	w.note("a node selector")
	key := pick(w.dice, "pool", "pool", "pool", zoneKey, zoneKey, hostKey)
	node := pick(w.dice, w.nodes...)
	if w.chance(10) {
		return nodeSelector(key, "mistyped")
	}
	return nodeSelector(key, cmp.Or(node.Labels[key], node.Name))
}

func nodeSelector(key, value string) rule {
	return newRule("node_selector", key, map[string]string{"key": key, "value": value}, func(spec *corev1.PodSpec) { spec.NodeSelector[key] = value })
}

func (w *world) drawPriority() rule {
	class := pick(w.dice, "high", "high", "high", "top", "low", "patient")
	if class == "patient" {
		w.note("a class that never preempts")
	}
	return priority(class)
}

func priority(class string) rule {
	return newRule("pod_settings", "priority", map[string]string{"key": "priorityClassName", "value": class},
		func(spec *corev1.PodSpec) { spec.PriorityClassName = class })
}

func (w *world) drawToleration() rule {
	return toleration(pick(w.dice, "dedicated", "dedicated", "spot", drainKey), nil)
}

func toleration(key string, seconds *int64) rule {
	row := corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, TolerationSeconds: seconds}
	if seconds != nil {
		row.Effect = corev1.TaintEffectNoExecute
	}
	return newRule("tolerations", key, row, func(spec *corev1.PodSpec) { spec.Tolerations = append(spec.Tolerations, row) })
}

func affinity(spec *corev1.PodSpec) *corev1.Affinity {
	spec.Affinity = cmp.Or(spec.Affinity, &corev1.Affinity{})
	return spec.Affinity
}

func nodeAffinity(spec *corev1.PodSpec) *corev1.NodeAffinity {
	affinity(spec).NodeAffinity = cmp.Or(affinity(spec).NodeAffinity, &corev1.NodeAffinity{})
	return spec.Affinity.NodeAffinity
}

func (w *world) drawNodeAffinity() rule {
	row := corev1.NodeSelectorRequirement{Key: zoneKey, Operator: pick(w.dice, corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn), Values: []string{pick(w.dice, w.zones...)}}
	if w.has(60, "required node affinity") {
		return newRule("node_affinity", row.Key, row, func(spec *corev1.PodSpec) {
			nodeAffinity(spec).RequiredDuringSchedulingIgnoredDuringExecution = &corev1.NodeSelector{
				NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{row}}},
			}
		})
	}
	row.Key, row.Values = "pool", []string{"batch"}
	preferred := struct {
		corev1.NodeSelectorRequirement
		Weight int32 `json:"weight"`
	}{row, 50}
	return newRule("node_affinity", row.Key, preferred, func(spec *corev1.PodSpec) {
		nodeAffinity(spec).PreferredDuringSchedulingIgnoredDuringExecution = []corev1.PreferredSchedulingTerm{{
			Weight: preferred.Weight, Preference: corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{row}},
		}}
	})
}

func (w *world) drawPodTerm() rule {
	app := w.target.name
	if len(w.neighbours) > 0 && w.chance(40) {
		app = pick(w.dice, w.neighbours...).name
	}
	if w.has(25, "pod affinity") {
		return podTerm("pod_affinity", app, pick(w.dice, hostKey, zoneKey, zoneKey))
	}
	w.note("pod anti-affinity")
	return podTerm("pod_anti_affinity", app, pick(w.dice, hostKey, hostKey, zoneKey))
}

func podsOf(app string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}}
}

func podTerm(section, app, key string) rule {
	terms := []corev1.PodAffinityTerm{{TopologyKey: key, LabelSelector: podsOf(app)}}
	return newRule(section, "", terms[0], func(spec *corev1.PodSpec) {
		if section == "pod_affinity" {
			affinity(spec).PodAffinity = &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}
		} else {
			affinity(spec).PodAntiAffinity = &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}
		}
	})
}

func (w *world) drawSpread() rule {
	row := corev1.TopologySpreadConstraint{
		TopologyKey: pick(w.dice, hostKey, zoneKey), MaxSkew: pick[int32](w.dice, 1, 1, 1, 2),
		WhenUnsatisfiable: corev1.ScheduleAnyway, LabelSelector: podsOf(w.target.name),
	}
	if w.has(85, "a hard spread") {
		row.WhenUnsatisfiable = corev1.DoNotSchedule
		row.MinDomains = pick(w.dice, nil, nil, nil, nil, nil, new(int32(3)))
	}
	if w.chance(25) {
		row.NodeTaintsPolicy = new(corev1.NodeInclusionPolicyHonor)
	}
	if w.chance(25) {
		row.MatchLabelKeys = []string{map[string]string{deployment: "pod-template-hash", statefulSet: "controller-revision-hash"}[w.target.kind]}
	}
	return newRule("topology_spread", row.TopologyKey, row, func(spec *corev1.PodSpec) {
		spec.TopologySpreadConstraints = append(spec.TopologySpreadConstraints, row)
	})
}
