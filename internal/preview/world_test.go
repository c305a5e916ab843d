package preview_test

import (
	"encoding/json"
	"testing"

	"berth/internal/patch"
	"berth/internal/preview"
	"berth/internal/problem"
	"berth/internal/source/sourcetest"
	"berth/test/harness"
)

type world = sourcetest.World

var (
	object, node, plainNodes, workload = sourcetest.Object, sourcetest.Node, sourcetest.PlainNodes, sourcetest.Workload
	priorityClass, disk, requests      = sourcetest.PriorityClass, sourcetest.Disk, sourcetest.Requests
)

// A scenario is a question about a world, and values in YAML by their path in the answer.
type scenario struct {
	name          string
	world         world
	target, edits string
	warnings      string
	want          map[string]string
}

func (s scenario) check(t *testing.T) (*sourcetest.Files, *preview.Result) {
	files := s.world.Files(t)
	result := ask(t, files, edit(t, files, s.target, s.edits))
	if s.warnings != "" {
		t.Run("warnings", func(t *testing.T) { harness.Same(t, codes(result.Warnings), s.warnings) })
	}
	holds(t, result, s.want)
	t.Run("with placements alone", func(t *testing.T) { checkRedacted(t, files, edit(t, files, s.target, s.edits), result) })
	return files, result
}

// holds compares values in YAML with those at their paths in the answer.
func holds(t *testing.T, result *preview.Result, values map[string]string) {
	encoded, err := json.Marshal(result)
	must(t, err)
	var answer any
	must(t, json.Unmarshal(encoded, &answer))
	for path, want := range values {
		t.Run(path, func(t *testing.T) { harness.Same(t, harness.At(answer, path), want) })
	}
}

// planned gives the codes of one more row of a plan.
func planned(t *testing.T, forecast *preview.Forecast, plan *patch.Plan) []problem.Code {
	return codes(forecast.Add(t.Context(), preview.Change{Before: plan.Before, After: plan.After}).Warnings)
}
