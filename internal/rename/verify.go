package rename

import (
	"context"
	"slices"
	"strconv"
	"time"

	"berth/internal/karmada"
	"berth/internal/problem"
)

// maxNotes keeps the journal, and the annotation that it ends as, small.
const maxNotes = 200

// A note is something that verification found. It is stored as data, and worded when it is read.
type note struct {
	Code   problem.Code `json:"code"`
	Object string       `json:"object"`
}

func (n note) warning() problem.Warning {
	switch n.Code {
	case problem.Leftover:
		return problem.Warn(n.Code, "%s was deleted or moved away during the rename, when Karmada could not reach the member. If it is still there, delete it by hand.", n.Object)
	case problem.DispatchSuspended:
		return problem.Warn(n.Code, "Dispatch of %s is suspended. It keeps running, but bears the old name and reports no status until dispatch is resumed.", n.Object)
	case problem.OverridesDiffer:
		return problem.Warn(n.Code, "%s gets other overrides under the new name than it did under the old.", n.Object)
	case problem.More:
		return problem.Warn(n.Code, "%s more findings are not listed.", n.Object)
	default:
		return problem.Warn(n.Code, "%s has not been applied under the new name.", n.Object)
	}
}

func warnings(notes []note) (worded []problem.Warning) {
	for _, n := range notes {
		worded = append(worded, n.warning())
	}
	return worded
}

// verify compares the Works of the two names. The fence keeps the old ones from going, so they are the
// record of what the member held. A mismatch stops the rename once; it harms nothing to go on, and
// whoever calls again has either mended it or accepts it.
func (r *run) verify(ctx context.Context) error {
	notes, err := r.compareWorks(ctx)
	if err != nil {
		return err
	}
	find := func(codes ...problem.Code) int {
		return slices.IndexFunc(notes, func(n note) bool { return slices.Contains(codes, n.Code) })
	}
	if i := find(problem.NotAdopted); i >= 0 && time.Now().Before(r.deadline) {
		return waiting{notes[i].warning().Msg}
	}
	r.Notes = notes[:min(len(notes), maxNotes)]
	if len(notes) > maxNotes {
		r.Notes = append(r.Notes[:maxNotes:maxNotes], note{Code: problem.More, Object: strconv.Itoa(len(notes) - maxNotes)})
	}
	if i := find(problem.OverridesDiffer, problem.NotAdopted); i >= 0 && !r.Reported {
		r.Reported = true
		return problem.New(problem.Conflict, "%s Correct that, or send the rename again to accept it.", notes[i].warning().Msg)
	}
	return nil
}

func (r *run) compareWorks(ctx context.Context) ([]note, error) {
	old, err := r.client.Works(ctx, r.From)
	if err != nil {
		return nil, err
	}
	current, err := r.client.Works(ctx, r.To)
	if err != nil {
		return nil, err
	}
	twins, placed := map[string]*karmada.Work{}, map[string]bool{}
	for _, work := range current {
		twins[work.Name] = work
	}
	if err := r.eachBinding(ctx, func(b *karmada.Binding) error {
		placed[b.Namespace+"/"+b.Name] = karmada.Lists(b.Targets(), r.To)
		return nil
	}); err != nil {
		return nil, err
	}
	var notes []note
	for _, work := range old {
		namespace, name := work.Binding()
		if code := compareWork(work, twins[work.Name], placed[namespace+"/"+name]); code != "" {
			notes = append(notes, note{Code: code, Object: work.Object().String()})
		}
	}
	return notes, nil
}

// compareWork relies on a manifest being its template, its replicas and its overrides. The first may
// change at any time and the second is copied, so only the overrides can differ by mistake.
func compareWork(old, twin *karmada.Work, placed bool) problem.Code {
	switch {
	case twin == nil && !placed && old.DeletionTimestamp != nil:
		return problem.Leftover
	case twin == nil:
		return problem.NotAdopted
	case twin.Spec.SuspendDispatching:
		return problem.DispatchSuspended
	case !twin.Applied():
		return problem.NotAdopted
	}
	for _, key := range []string{"policy.karmada.io/applied-overrides", "policy.karmada.io/applied-cluster-overrides"} {
		if old.Annotations[key] != twin.Annotations[key] {
			return problem.OverridesDiffer
		}
	}
	return ""
}
