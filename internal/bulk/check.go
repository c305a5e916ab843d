package bulk

import (
	"fmt"

	"berth/internal/i18n"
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
		// These go into the reply and the record as they are.
		if max(len(t.Cluster), len(t.Group), len(t.Version), len(t.Kind), len(t.Namespace), len(t.Name), len(t.Basis)) > i18n.MaxName {
			return problem.InField(problem.Invalid, fmt.Sprintf("targets.%d", i), "holds a word of over %d bytes, which can name nothing in a cluster", i18n.MaxName)
		}
		if err := checkOwnEdits(i, t.Edits); err != nil {
			return err
		}
	}
	return checkCount(len(targets))
}
