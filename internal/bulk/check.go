package bulk

import (
	"fmt"

	"berth/internal/patch"
	"berth/internal/problem"
)

func checkEdits(edits []patch.Edit) error {
	if len(edits) == 0 {
		return problem.InField(problem.Invalid, "edits", "must hold at least one edit")
	}
	return patch.CheckForm(edits)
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
