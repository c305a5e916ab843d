package preview

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/patch"
	"berth/internal/scheduling/plugins"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
)

// A repair is one step of a fix. The zero value is none.
type repair struct {
	// words is in the imperative, and tells one repair from another.
	words i18n.Text
	edits []patch.Edit
	cost  cost
	// setting is set where several repairs give one setting different values.
	setting string
	// deletesStuckPods is done with the write, and is no edit.
	deletesStuckPods bool
	// partial opens only nodes that the pod does not ask for, so another repair must follow.
	partial    bool
	correction *correction
}

// A correction is of a mistyped requirement. If what was meant has to be dropped too, drop does both in one step.
type correction struct {
	undoneBy i18n.Text
	drop     repair
}

// A cost says how far a repair departs from what the workload's author meant.
type cost int

const (
	// corrects makes a rule say what was meant, and completes adds what a rule needs.
	corrects cost = iota + 1
	completes
	// interrupts lets pods be down that were not to be, and widens sends them to nodes that were kept for others.
	interrupts
	widens
	// softens makes a preference of a rule, and drops removes it.
	softens
	drops
)

type row = map[string]any

// edit selects its row by content, never by id, so that it can follow other edits in one request.
func edit(verb, section string, rule row) patch.Edit {
	return patch.Edit{Verb: verb, Section: section, Rule: rule}
}

// rowOf writes one of Kubernetes' own types as a row.
func rowOf[T any](value *T) row {
	content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(value) // fails only for types that JSON cannot hold
	return content
}

// tolerate is none if one of the taints is a system taint. sought is true if the pod can use no node without them.
func tolerate(taints plugins.UntoleratedTaints, sought bool) repair {
	if slices.ContainsFunc(taints, func(taint corev1.Taint) bool { return state.IsSystemTaint(taint.Key) }) {
		return repair{}
	}
	r := repair{words: i18n.T("tolerate the taint %s", taints.String()).Or(i18n.T("tolerate a taint (someone who may list nodes can name it)")), cost: widens}
	if sought {
		r.cost = completes
	}
	for _, taint := range taints {
		toleration := corev1.Toleration{Key: taint.Key, Operator: corev1.TolerationOpEqual, Value: taint.Value, Effect: taint.Effect}
		if taint.Value == "" {
			toleration.Operator = corev1.TolerationOpExists
		}
		r.edits = append(r.edits, edit("add", "tolerations", rowOf(&toleration)))
	}
	return r
}

// keepOff drops the tolerations that let new pods onto a node that is down.
func keepOff(s *simulate.Simulation, dead *state.NodeInfo) []repair {
	r := repair{words: i18n.T("stop tolerating the taints of nodes that are down"), cost: softens}
	for _, toleration := range s.Side.Template.Tolerations {
		if slices.ContainsFunc(dead.Object.Spec.Taints, func(taint corev1.Taint) bool {
			return taint.Effect == corev1.TaintEffectNoSchedule && strings.HasPrefix(taint.Key, "node.kubernetes.io/") && plugins.Tolerates([]corev1.Toleration{toleration}, &taint)
		}) {
			r.edits = append(r.edits, edit("delete", "tolerations", rowOf(&toleration)))
		}
	}
	if len(r.edits) == 0 {
		return nil
	}
	return []repair{r}
}

// appLabels are those that name a workload's pods from one release to the next.
var appLabels = []string{"app.kubernetes.io/name", "app.kubernetes.io/instance", "app.kubernetes.io/component", "app", "component", "k8s-app"}

// followVolume sends the pods to the node of the pod that has their volume. A lone replica is better off taking turns with its successor.
func followVolume(s *simulate.Simulation, holder *state.Pod) []repair {
	selector := &metav1.LabelSelector{}
	for _, key := range appLabels {
		if value, found := holder.Labels.Lookup(key); found {
			metav1.AddLabelToSelector(selector, key, value)
		}
	}
	if len(selector.MatchLabels) == 0 || s.Wanted == 1 && state.ParseSelector(selector).Matches(s.Side.Pod.Labels) {
		return nil
	}
	return []repair{{
		words: i18n.T("require the node of the pods matching %s", metav1.FormatLabelSelector(selector)).Or(i18n.T("require the node of the pod that has the volume")), cost: completes,
		edits: []patch.Edit{edit("add", "pod_affinity", rowOf(&corev1.PodAffinityTerm{TopologyKey: corev1.LabelHostname, LabelSelector: selector}))},
	}}
}

// stayOnSystem keeps the pods on the operating system of those that are ready, where one on another is not.
func stayOnSystem(s *simulate.Simulation, unready *state.Pod) []repair {
	n, systems := s.Snapshot.NodeOf(unready), s.ProvenSystems()
	if n == nil || len(systems) != 1 || systems[0] == "" || systems[0] == n.Object.Labels[corev1.LabelOSStable] {
		return nil
	}
	return []repair{{
		words: i18n.T("run only on %s nodes, as its ready pods do", systems[0]).Or(i18n.T("run only on the operating system of its ready pods")), cost: corrects,
		edits: []patch.Edit{edit("add", "node_selector", row{"key": corev1.LabelOSStable, "value": systems[0]})},
	}}
}

const nodeCritical = "system-node-critical"

// outrank lets a DaemonSet's pod, which has one node to choose from, preempt the pods that fill it.
func outrank() repair {
	return repair{
		words: i18n.T("let it preempt other pods (priorityClassName: %s)", nodeCritical), cost: softens,
		edits: []patch.Edit{edit("add", "pod_settings", row{"key": "priorityClassName", "value": nodeCritical})},
	}
}

// hardSpread gives a copy of the template's DoNotSchedule constraint over a key, or nil.
func hardSpread(template *corev1.PodSpec, key string) *corev1.TopologySpreadConstraint {
	for _, written := range slices.Backward(template.TopologySpreadConstraints) {
		if written.TopologyKey == key && written.WhenUnsatisfiable == corev1.DoNotSchedule {
			return written.DeepCopy()
		}
	}
	return nil
}

// spreadRepairs ends with the one that lifts the rejection for certain.
func spreadRepairs(s *simulate.Simulation, key string) (all []repair) {
	written := hardSpread(s.Side.Template, key)
	if written == nil {
		return nil
	}
	update := func(words i18n.Text, cost cost, change func(*corev1.TopologySpreadConstraint)) {
		changed := written.DeepCopy()
		change(changed)
		all = append(all, repair{words: words, cost: cost, edits: []patch.Edit{edit("update", "topology_spread", rowOf(changed))}})
	}
	if countsTaintedDomain(s, written) {
		update(i18n.T("leave tainted nodes out of the spread over %s (nodeTaintsPolicy: Honor)", key), corrects,
			func(c *corev1.TopologySpreadConstraint) { c.NodeTaintsPolicy = new(corev1.NodeInclusionPolicyHonor) })
	}
	if label := s.Workload.RevisionLabel; label != "" && s.Workload.Controller.Interchangeable() && !slices.Contains(written.MatchLabelKeys, label) {
		update(i18n.T("count only the new pods in the spread over %s", key), corrects,
			func(c *corev1.TopologySpreadConstraint) { c.MatchLabelKeys = append(c.MatchLabelKeys, label) })
	}
	if written.MinDomains != nil {
		update(i18n.T("drop minDomains from the spread over %s", key), widens, func(c *corev1.TopologySpreadConstraint) { c.MinDomains = nil })
	}
	written.WhenUnsatisfiable, written.MinDomains = corev1.ScheduleAnyway, nil
	return append(all, repair{words: i18n.T("make the spread over %s a preference", key), cost: softens, edits: []patch.Edit{
		edit("delete", "topology_spread", row{"topologyKey": key, "whenUnsatisfiable": string(corev1.DoNotSchedule)}),
		edit("add", "topology_spread", rowOf(written)),
	}})
}

// countsTaintedDomain reports whether a spread counts a domain in which the pod's taints allow it no node.
func countsTaintedDomain(s *simulate.Simulation, constraint *corev1.TopologySpreadConstraint) bool {
	if policy := constraint.NodeTaintsPolicy; policy != nil && *policy == corev1.NodeInclusionPolicyHonor {
		return false
	}
	topology := s.Snapshot.Topology(constraint.TopologyKey)
	usable := state.NewBitset(len(topology.Values))
	for _, n := range s.Framework.Eligible() {
		if topology.Covers(n) {
			usable.Set(topology.DomainOf(n).Index)
		}
	}
	return slices.ContainsFunc(s.Snapshot.Nodes(), func(n *state.NodeInfo) bool {
		return s.Framework.Selects(n) && topology.Covers(n) && !usable.Test(topology.DomainOf(n).Index) &&
			len(plugins.Untolerated(s.Side.Pod.Spec.Tolerations, n.Object.Spec.Taints, false)) > 0
	})
}

// softenTerms turns the chosen required terms into preferred ones. It is none if one of them is not the template's own.
func softenTerms(section string, written []corev1.PodAffinityTerm, terms []state.AffinityTerm, chosen []int) repair {
	r := repair{cost: softens}
	var keys []string
	for _, i := range chosen {
		if i >= len(written) || written[i].TopologyKey != terms[i].TopologyKey {
			return repair{}
		}
		rule := rowOf(&written[i])
		rule["weight"] = int64(100)
		r.edits, keys = append(r.edits, edit("update", section, rule)), append(keys, written[i].TopologyKey)
	}
	if r.words = i18n.T("make the anti-affinity by %s a preference", strings.Join(keys, ", ")); section == "pod_affinity" {
		r.words = i18n.T("make the pod affinity by %s a preference", strings.Join(keys, ", "))
	}
	return r
}

func removeSetting(key string) repair {
	return repair{words: i18n.T("remove the setting %s", key), cost: drops, edits: []patch.Edit{edit("delete", "pod_settings", row{"key": key})}}
}

// settingRepairs puts back, or else removes, each setting that may be why pods are refused or never scheduled.
func settingRepairs(before, after *corev1.PodSpec) (all []repair) {
	settings := func(spec *corev1.PodSpec) [][2]string {
		runtimeClass := ""
		if spec.RuntimeClassName != nil {
			runtimeClass = *spec.RuntimeClassName
		}
		return [][2]string{{"priorityClassName", spec.PriorityClassName}, {"runtimeClassName", runtimeClass}, {"schedulerName", spec.SchedulerName}}
	}
	for i, is := range settings(after) {
		switch key, was := is[0], settings(before)[i][1]; {
		case was != "" && was != is[1]:
			all = append(all, repair{words: i18n.T("keep %s at %s", key, was), cost: softens, edits: []patch.Edit{edit("add", "pod_settings", row{"key": key, "value": was})}})
		case is[1] != "" && is[1] != corev1.DefaultSchedulerName:
			all = append(all, removeSetting(key))
		}
	}
	return all
}

// rolloutRepairs get old pods out of the way sooner, where a rollout stalls with so many pods ready.
func rolloutRepairs(s *simulate.Simulation, ready int) (all []repair) {
	budget := s.Side.Budget(s.Wanted)
	rolls := s.Side.Style == kinds.Rolling && s.Workload.Controller.Interchangeable()
	if down := max(s.Wanted-ready, budget.Unavailable) + 1; rolls && down > 1 && down < s.Wanted {
		all = append(all, repair{
			words: i18n.T("let %d pods be down at a time", down), cost: widens, setting: kinds.MaxUnavailable,
			edits: []patch.Edit{edit("update", "rollout", row{"key": kinds.MaxUnavailable, "value": int64(down)})},
		})
	}
	if budget.Unavailable == 0 {
		one := oneDown(s.Workload.Controller, budget)
		if s.Wanted == 1 {
			one.cost = interrupts
		}
		all = append(all, one)
	}
	if rolls {
		all = append(all, changeType(i18n.T("stop all old pods before the new ones start (Recreate)"), "Recreate"))
	}
	return all
}

func oneDown(controller simulate.Controller, budget kinds.Budget) repair {
	looser := controller.AllowOneDown(budget)
	one := repair{words: i18n.T("let one pod be down at a time"), cost: completes, setting: kinds.MaxUnavailable}
	one.edits = []patch.Edit{edit("update", "rollout", row{"key": kinds.MaxUnavailable, "value": int64(looser.Unavailable)})}
	if looser.Surge != budget.Surge {
		one.edits = append(one.edits, edit("update", "rollout", row{"key": kinds.MaxSurge, "value": int64(looser.Surge)}))
	}
	return one
}

func changeType(words i18n.Text, to string) repair {
	return repair{words: words, cost: softens, edits: []patch.Edit{edit("update", "rollout", row{"key": kinds.Type, "value": to})}}
}
