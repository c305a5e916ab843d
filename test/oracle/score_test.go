package oracle

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"berth/internal/scheduling/plugins"
	"berth/internal/scheduling/state"
	"berth/test/sandbox"
)

var scoreCases = flag.Int("score-cases", 150, "how many pods to have scored")

// scoredKey marks the pods whose nodes the extender lets through.
const scoredKey = "example.com/scored"

// bind records the node that the scheduler chose, and refuses it.
func (o *oracle) bind(w http.ResponseWriter, r *http.Request) {
	var binding struct {
		PodUID types.UID
		Node   string
	}
	if err := json.NewDecoder(r.Body).Decode(&binding); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	o.chosen.LoadOrStore(binding.PodUID, binding.Node)
	_, _ = w.Write([]byte(`{"Error": "the oracle binds nothing"}`))
}

func TestTheSchedulerPicksATopScoringNode(t *testing.T) {
	o, outcomes := startOracle(t), map[string]int{}
	for seed, left := *firstSeed, *scoreCases; left > 0; seed, left = seed+1, left-casesPerCluster {
		s := newScenario(dice{rand.New(rand.NewPCG(seed, 1))}, seed, o.release)
		for _, r := range s.pods {
			s.addPreferences(r.Pod, 10)
		}
		o.build(t, s)
		snapshot := o.snapshot(t)
		for i := range min(left, casesPerCluster) {
			pod := o.own(t, s.scored(s.prefix+"case"+strconv.Itoa(i)))
			ctx, cancel := context.WithTimeout(t.Context(), settleWithin)
			err := sandbox.AwaitContext(ctx, func() error {
				outcome, err := o.compareChoice(t, snapshot, pod)
				outcomes[outcome]++
				return err
			})
			if cancel(); err != nil {
				written, _ := yaml.Marshal(pod)
				t.Fatalf("with -seed %d, %v\n%s", seed, err, written)
			}
		}
	}
	t.Log(outcomes)
	if outcomes[oneBest] < *scoreCases/2 {
		t.Errorf("only %d of %d pods had one best node of several: the cases prove little", outcomes[oneBest], *scoreCases)
	}
}

const oneBest = "had one best node of several"

// compareChoice may meet a scheduler that has not seen all of the cluster yet, and is then worth calling again.
func (o *oracle) compareChoice(t *testing.T, snapshot *state.Snapshot, pod *corev1.Pod) (outcome string, err error) {
	submitted, err := o.submit(t.Context(), pod)
	must(t, err)
	r, err := o.ruling(t.Context(), submitted)
	must(t, err)
	must(t, o.Client.CoreV1().Pods(pod.Namespace).Delete(t.Context(), submitted.Name, metav1.DeleteOptions{}))
	submitted.OwnerReferences = nil
	f, err := plugins.NewFramework(t.Context(), snapshot, state.NewPod(submitted), false)
	must(t, err)
	nodes := state.Where(f.Eligible(), f.Fits)
	names := state.Names(nodes, len(nodes))
	if !slices.Equal(names, r.nodes) {
		return "asked again for other nodes", fmt.Errorf("the scheduler passes %v, and Berth %v", r.nodes, names)
	}
	if len(nodes) < 2 {
		return "had no choice", nil
	}
	chosen, found := o.chosen.LoadAndDelete(submitted.UID)
	if !found {
		return "asked again for no choice", errors.New("the scheduler chose no node: " + r.message)
	}
	scores := f.Score(t.Context(), nodes)
	top := slices.Max(scores)
	switch at := slices.Index(names, chosen.(string)); {
	case scores[at] != top:
		return "asked again for another choice", fmt.Errorf("the scheduler chose %s, and Berth scores %v as %v", chosen, names, scores)
	case slices.Index(scores, top) == at && !slices.Contains(scores[at+1:], top):
		return oneBest, nil
	}
	return "had several best nodes", nil
}

func (o *oracle) snapshot(t *testing.T) *state.Snapshot {
	ctx, core, snapshot := t.Context(), o.Client.CoreV1(), state.NewSnapshot()
	nodes, err := core.Nodes().List(ctx, metav1.ListOptions{})
	must(t, err)
	for i := range nodes.Items {
		snapshot.SetNode(state.NewNode(&nodes.Items[i]))
	}
	pods, err := core.Pods("").List(ctx, metav1.ListOptions{})
	must(t, err)
	for i := range pods.Items {
		snapshot.SetPod(state.NewPod(&pods.Items[i]))
	}
	spaces, err := core.Namespaces().List(ctx, metav1.ListOptions{})
	must(t, err)
	snapshot.Objects.NamespaceLabels = func(name string) map[string]string {
		return spaces.Items[slices.IndexFunc(spaces.Items, func(n corev1.Namespace) bool { return n.Name == name })].Labels
	}
	return snapshot
}

// own gives a pod the ReplicaSet that the scheduler's default spread looks for.
func (o *oracle) own(t *testing.T, pod *corev1.Pod) *corev1.Pod {
	owner, err := o.Client.AppsV1().ReplicaSets(pod.Namespace).Create(t.Context(), &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{Name: pod.Name},
		Spec: appsv1.ReplicaSetSpec{Selector: &metav1.LabelSelector{MatchLabels: pod.Labels}, Template: corev1.PodTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{Labels: pod.Labels}, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "app"}}},
		}},
	}, metav1.CreateOptions{})
	must(t, err)
	pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(owner, appsv1.SchemeGroupVersion.WithKind("ReplicaSet"))}
	return pod
}

// scored makes a pod with soft rules, that fits most nodes.
func (s *scenario) scored(name string) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: pick(s.dice, namespaces...), Labels: s.podLabels(), Annotations: map[string]string{scoredKey: ""}}}
	s.addContainers(pod)
	for _, containers := range [][]corev1.Container{pod.Spec.Containers, pod.Spec.InitContainers} {
		for i := range containers {
			delete(containers[i].Resources.Limits, widget) // the scheduler would allocate devices before it binds
			containers[i].Ports = nil                      // a refused binding frees the node's host port, also where a pod that was seen late holds it
		}
	}
	pod.Spec.Tolerations = some(s.dice, 0, 3, s.toleration)
	s.addPreferences(pod, 30)
	for _, key := range []string{hostKey, zoneKey, "rack"} {
		if s.chance(18) {
			c := s.spread(key)
			c.WhenUnsatisfiable, c.MinDomains = corev1.ScheduleAnyway, nil
			pod.Spec.TopologySpreadConstraints = append(pod.Spec.TopologySpreadConstraints, c)
		}
	}
	return pod
}

func (s *scenario) addPreferences(pod *corev1.Pod, percent int) {
	weight := func() int32 { return pick[int32](s.dice, 1, 2, 30, 100) }
	podTerms := func() []corev1.WeightedPodAffinityTerm {
		return some(s.dice, 1, 2, func() corev1.WeightedPodAffinityTerm {
			return corev1.WeightedPodAffinityTerm{Weight: weight(), PodAffinityTerm: s.podTerm()}
		})
	}
	a := cmp.Or(pod.Spec.Affinity, &corev1.Affinity{})
	pod.Spec.Affinity, a.PodAffinity, a.PodAntiAffinity = a, &corev1.PodAffinity{}, cmp.Or(a.PodAntiAffinity, &corev1.PodAntiAffinity{})
	a.NodeAffinity = maybe(s.dice, percent, func() corev1.NodeAffinity {
		return corev1.NodeAffinity{PreferredDuringSchedulingIgnoredDuringExecution: some(s.dice, 1, 3, func() corev1.PreferredSchedulingTerm {
			return corev1.PreferredSchedulingTerm{Weight: weight(), Preference: corev1.NodeSelectorTerm{MatchExpressions: some(s.dice, 1, 2, s.nodeRequirement)}}
		})}
	})
	if s.chance(percent) {
		a.PodAffinity.PreferredDuringSchedulingIgnoredDuringExecution = podTerms()
	}
	if s.chance(percent) {
		a.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution = podTerms()
	}
	if pod.Spec.NodeName != "" && s.chance(percent) {
		a.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution = some(s.dice, 1, 2, s.podTerm)
	}
}
