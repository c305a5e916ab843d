package state_test

import (
	"fmt"
	"strings"
	"testing"

	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/labels"

	st "berth/internal/scheduling/schedulingtest"
	"berth/internal/scheduling/state"
)

func TestWhatABudgetAllowsOfFivePodsWithFourReady(t *testing.T) {
	snapshot := st.Zones(t, 1)
	for i := range 5 {
		pod := st.Running(st.Pod(t, "shop", ""), fmt.Sprint("shop", i), st.NodeName(0))
		pod.Ready = i > 0
		snapshot.SetPod(pod)
	}
	const shop = "selector: {matchLabels: {app: shop}}, "
	for spec, want := range map[string]int{
		shop + "minAvailable: 2":        2,
		shop + "minAvailable: 50%":      1,
		shop + "minAvailable: 9":        0,
		shop + "maxUnavailable: 1":      0,
		shop + "maxUnavailable: 50%":    2,
		"selector: {}, minAvailable: 1": 3,
		"minAvailable: 0":               0,
	} {
		budget := state.NewDisruptionBudget(st.Parse[policyv1.PodDisruptionBudget](t, "metadata: {namespace: ns}, spec: {"+spec+"}"))
		if got := budget.DisruptionsAllowed(snapshot.CountCovered(&budget, nil)); got != want {
			t.Errorf("{%s} allows %d, want %d", spec, got, want)
		}
		if own := (labels.Set{"app": "shop"}); budget.Covers("far", own) || budget.Covers("ns", own) != strings.Contains(spec, "selector") {
			t.Errorf("{%s} covers the wrong pods", spec)
		}
	}
}
