package bulk

import (
	"fmt"
	"slices"

	"berth/internal/patch"
	"berth/internal/problem"
)

func checkEdits(edits []patch.Edit) error {
	if len(edits) == 0 {
		return problem.InField(problem.Invalid, "edits", "must hold at least one edit")
	}
	return patch.CheckEdits(edits)
}

func checkCount(targets int) error {
	if targets > MaxTargets {
		return problem.New(problem.TooLarge, "a request may cover %d targets, and this one covers %d; narrow it down or send it in parts", MaxTargets, targets)
	}
	return nil
}

func checkTargets(targets []Row) error {
	for i, t := range targets {
		if t.Cluster == "" || t.Version == "" || t.Kind == "" || t.Name == "" {
			return problem.InField(problem.Invalid, fmt.Sprintf("targets.%d", i), "needs cluster, group, version, kind, ns and name")
		}
	}
	return checkCount(len(targets))
}

// faultOfEdits returns the refusal that every target gave, if it blames the edits rather than the targets.
func faultOfEdits(refusals []error) error {
	if len(refusals) == 0 || slices.Contains(refusals, nil) {
		return nil
	}
	first := problem.From(refusals[0])
	alike := !slices.ContainsFunc(refusals, func(err error) bool { return err.Error() != first.Error() })
	if alike && len(first.Fields) > 0 && first.Fields[0].Edit != nil {
		return first
	}
	return nil
}
