package preview_test

import (
	"slices"
	"testing"

	"berth/internal/preview"
	"berth/test/harness"
)

func TestAWriteIsForecastAsItsPreviewIs(t *testing.T) {
	counts := func(loss preview.Loss) []int {
		return []int{loss.Lost, len(loss.Preempted), len(loss.Evicted), len(loss.Stuck)}
	}
	for _, s := range outcomes {
		t.Run(s.name, func(t *testing.T) {
			files := s.world.Files(t)
			if plan := edit(t, files, s.target, s.edits); len(plan.Changes) > 0 {
				shown, verdict := ask(t, files, plan), preview.Judge(t.Context(), files, preview.Change{Before: plan.Before, After: plan.After, Whole: true})
				if want, got := counts(shown.Loss), counts(verdict.Loss); [4]int(want) != [4]int(got) {
					t.Errorf("lost, preempted, evicted and stuck: the preview has %v, and the write %v", want, got)
				}
				if want, got := codes(shown.Warnings), codes(verdict.Warnings); !slices.Equal(want, got) {
					t.Errorf("the preview warns of %v, and the write of %v", want, got)
				}
			}
		})
	}
}

func TestAnEditIsNotBlamedForWhatIsUnderWay(t *testing.T) {
	files := plainNodes("a").With(priorityClass("high", 1000), workload("Deployment", "other", "", big, "a"),
		workload("Deployment", "web", "", big+", priorityClassName: high, priority: 1000", "")).Files(t)
	for edits, blamed := range map[string]bool{"{verb: update, section: rollout, rule: {key: maxSurge, value: 2}}": false, restart: true} {
		plan := edit(t, files, web, edits)
		verdict := preview.Judge(t.Context(), files, preview.Change{Before: plan.Before, After: plan.After, Whole: true})
		if !slices.Contains(codes(verdict.Warnings), "PodsPreempted") || verdict.Loss.NeedsConfirmation() != blamed {
			t.Errorf("%s: warns of %v, and needs confirmation: %v", edits, codes(verdict.Warnings), !blamed)
		}
	}
}

func TestEachNodeOfAPlanMeetsThePodsThatEarlierOnesLost(t *testing.T) {
	files := plainNodes("a", "b").With(workload("Deployment", "web", "", small, "a", "b")).Files(t)
	forecast := preview.NewForecast(t.Context(), files)
	var got []any
	for _, name := range []string{"a", "b"} {
		plan := edit(t, files, "Node/"+name, adding("taints", "key: drain, effect: NoExecute"))
		verdict := forecast.Add(t.Context(), preview.Change{Before: plan.Before, After: plan.After})
		got = append(got, []any{codes(verdict.Warnings), len(verdict.Loss.Evicted), verdict.Loss.Disrupted[0].Final})
	}
	harness.Same(t, got, "[[[PodsEvicted], 1, 2], [[PodsEvicted, WorkloadsStranded], 1, 0]]")
}
