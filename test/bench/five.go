package main

import (
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// fiveChanges are the same changes as Berth's edits and as patches of the pod spec. %d makes each a change.
var fiveChanges = []struct{ edit, patch string }{
	{
		`{"verb":"update","section":"tolerations","rule":{"key":"pool","value":"v%d","effect":"NoSchedule"}}`,
		`{"tolerations":[{"key":"pool","value":"v%d","effect":"NoSchedule"}]}`,
	},
	{`{"verb":"add","section":"node_selector","rule":{"key":"pool","value":"v%d"}}`, `{"nodeSelector":{"pool":"v%d"}}`},
	{`{"verb":"add","section":"node_selector","rule":{"key":"disk","value":"v%d"}}`, `{"nodeSelector":{"disk":"v%d"}}`},
	{`{"verb":"add","section":"pod_settings","rule":{"key":"priorityClassName","value":"v%d"}}`, `{"priorityClassName":"v%d"}`},
	{`{"verb":"add","section":"pod_settings","rule":{"key":"schedulerName","value":"v%d"}}`, `{"schedulerName":"v%d"}`},
}

func (t *twins) editFive() error {
	t.edits++
	edits := make([]string, len(fiveChanges))
	for i, change := range fiveChanges {
		edits[i] = fmt.Sprintf(change.edit, t.edits)
	}
	return changed(t.berth.post(actionPath("edit_scheduling", t.Namespace, t.Name), `{"edits":[`+strings.Join(edits, ",")+`]}`))
}

func (t *twins) getAndPatchFive() error {
	t.edits++
	for _, change := range fiveChanges {
		if _, err := t.raw.get(apiPath(t.Deployment)); err != nil {
			return err
		}
		if _, err := t.raw.patch(apiPath(t.Deployment), `{"spec":{"template":{"spec":`+fmt.Sprintf(change.patch, t.edits)+`}}}`); err != nil {
			return err
		}
	}
	return nil
}

func fiveEdits(b *bench) ([]result, error) {
	t, err := b.twins()
	if err != nil {
		return nil, err
	}
	history, err := t.fillHistory(b.ctx, t.editFive)
	if err != nil {
		return nil, err
	}
	took, err := b.interleave(editRounds, mean(editsPerRound, t.editFive), mean(editsPerRound/5, t.getAndPatchFive))
	if err != nil {
		return nil, err
	}
	rollouts, err := t.generationsOf(b, t.editFive)
	return []result{
		faster(fmt.Sprintf("five edits, %.1f KiB of history", history), took[0], took[1], 3.5),
		atMost("  rollouts", float64(rollouts), 1, ""),
	}, err
}

// generationsOf counts the changes of spec, each of which starts a rollout, that an edit makes.
func (t *twins) generationsOf(b *bench, edit func() error) (int64, error) {
	client := t.behind.Client.AppsV1().Deployments(t.Namespace)
	before, err := client.Get(b.ctx, t.Name, metav1.GetOptions{})
	if err != nil {
		return 0, err
	}
	if err := edit(); err != nil {
		return 0, err
	}
	after, err := client.Get(b.ctx, t.Name, metav1.GetOptions{})
	return after.Generation - before.Generation, err
}
