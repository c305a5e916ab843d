package preview_test

import (
	"context"
	"errors"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/preview"
	"berth/internal/problem"
	"berth/internal/scheduling/state"
	"berth/internal/source/sourcetest"
	"berth/test/harness"
)

// controlPlane serves Karmada's API. It has the nodes of its files only if asked to, and refuses every Pod.
type controlPlane struct {
	*sourcetest.Files
	hasNodes bool
	refusal  error
}

func (c controlPlane) Snapshot(ctx context.Context, namespace string) (*state.Snapshot, error) {
	if c.hasNodes {
		return c.Files.Snapshot(ctx, namespace)
	}
	return state.NewSnapshot(), c.refusal
}

func (c controlPlane) IsKarmada(context.Context) bool {
	if c.hasNodes {
		panic("a cluster with nodes was asked whether it is a control plane")
	}
	return true
}

func (c controlPlane) DryRunPod(_ context.Context, pod *corev1.Pod) (*corev1.Pod, error) {
	if c.hasNodes {
		return pod, nil
	}
	return nil, errors.New("failed calling webhook")
}

func TestMembersPlaceATemplate(t *testing.T) {
	files := cluster(t, "testdata/idle.yaml")
	plan := edit(t, files, "Deployment.apps/shop", adding("tolerations", "key: nothing, operator: Exists"))
	for name, c := range map[string]struct {
		source   controlPlane
		warnings string
	}{
		"a control plane":                 {controlPlane{Files: files}, "[PlacedByMembers]"},
		"a caller who may not list nodes": {controlPlane{Files: files, refusal: &problem.Error{Reason: problem.Forbidden}}, "[PlacedByMembers]"},
		"a cluster with nodes":            {controlPlane{Files: files, hasNodes: true}, "[]"},
	} {
		t.Run(name, func(t *testing.T) {
			result, err := preview.Ask(t.Context(), c.source, preview.Question{Plan: plan, Limit: preview.DefaultLimit})
			must(t, err)
			harness.Same(t, codes(result.Warnings), c.warnings)
			harness.Same(t, codes(preview.NewForecast(t.Context(), c.source).Add(t.Context(), preview.Change{Before: plan.Before, After: plan.After}).Warnings), c.warnings)
			if !c.source.hasNodes {
				harness.Same(t, []any{result.After, result.Rollout.Outcome, result.Rollout.Stalls}, "[null, depends, false]")
			}
		})
	}
}
