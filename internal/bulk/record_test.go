package bulk

import (
	"crypto/rand"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"berth/internal/editor"
	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/patch"
	"berth/internal/preview"
	"berth/internal/problem"
	"berth/internal/store"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func serviceIn(folder string) *Service {
	return &Service{Store: store.Files(folder), Log: slog.Default()}
}

func (s *Service) put(t *testing.T, r *record) {
	t.Helper()
	must(t, r.arrange())
	must(t, s.write(t.Context(), r.Batch, r.checkpoint()))
}

func (s *Service) get(t *testing.T, batch string) *record {
	t.Helper()
	h, err := s.readHeader(t.Context(), batch)
	must(t, err)
	r, err := s.readParts(t.Context(), h, nil)
	must(t, err)
	return r
}

func named(name string) editor.Target {
	return editor.Target{Cluster: "staging", Group: "apps", Version: "v1", Kind: "Deployment", Namespace: "shop", Name: name}
}

// sample uses every stored field.
func sample() *record {
	began := time.Date(2027, time.January, 2, 8, 0, 0, 0, time.UTC)
	return &record{
		header: header{
			Format: 1, Batch: "sample", Time: began, User: "alice", Reason: "spot trial", Summary: "add tolerations spot Exists",
			Jobs:  []JobStart{{Apply, began, "alice", "spot trial"}, {Undo, began.Add(time.Hour), "bob", ""}},
			JobID: "JOB", Action: Undo, State: Incomplete, Stopped: stoppedCancelled, Msg: i18n.T("The job was cancelled."),
			WaveSize: 5, WaveTimeout: "90s", Wave: 1, Waves: 2,
		},
		edits: []patch.Edit{{Verb: "add", Section: "tolerations", Template: "*", Rule: patch.Rule{"key": "spot", "tolerationSeconds": int64(0)}}},
		items: []*item{{
			Apply: Row{Target: named("web"), Basis: "b1", Outcome: Changed, State: Stalled, Skipped: true, RestartsPods: true,
				StuckPods: &editor.StuckPods{Deleted: []string{"web-1"}, Kept: []string{"web-0"}, Msg: i18n.Raw("one of two")},
				Warnings:  []problem.Warning{{Code: "ClusterWarning", Msg: i18n.Raw("50% deprecated")}}},
			Undo:    &Row{Target: named("web"), Outcome: Conflict, Reason: problem.Conflict, Msg: i18n.T("The job was cancelled.")},
			NamedBy: "alice", UID: "uid-1", Generation: 7, AvailableBefore: new(0), ResourceVersion: "42", ApplyToldTo: "alice", UndoToldTo: "bob",
			Displaced: []preview.Displaced{{Group: "apps", Kind: "Deployment", Namespace: "shop", Name: "cart", Ready: 3, Evicted: 1, Created: 1798876800}},
			Changes: []patch.Change{{Path: "spec.template.spec.tolerations", Template: "default", Field: kinds.Tolerations,
				After: []any{map[string]any{"key": "spot", "tolerationSeconds": int64(0)}}}},
		}, {
			Apply: Row{Target: named("cart"), Outcome: NotStarted}, NamedBy: "bob\nstaging", Unconfirmed: true,
		}},
	}
}

// sampleWithOwnEdits is of format 2.
func sampleWithOwnEdits() *record {
	r := sample()
	for _, it := range r.items {
		it.Apply.Edits = r.edits
	}
	r.Format, r.edits = 2, []patch.Edit{}
	return r
}

func TestARecordOfFormat1Opens(t *testing.T) { opens(t, "testdata/record-format-1", sample()) }

func TestARecordOfFormat2Opens(t *testing.T) {
	opens(t, "testdata/record-format-2", sampleWithOwnEdits())
}

func opens(t *testing.T, folder string, want *record) {
	t.Helper()
	must(t, want.arrange())
	want.checkpoint()
	got := serviceIn(folder).get(t, "sample")
	if got.edits == nil {
		t.Error("it is taken for the record of an undo alone")
	}
	options := cmp.Options{cmp.AllowUnexported(record{}, scopeCounts{}), cmpopts.IgnoreFields(record{}, "parts"), cmpopts.IgnoreUnexported(item{}),
		cmpopts.IgnoreFields(patch.Change{}, "Slot"), cmpopts.EquateEmpty()}
	if diff := cmp.Diff(want, got, options); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
	if words := got.Msg.In(i18n.Chinese); words != "任务已取消。" {
		t.Errorf("in Chinese it reads %q", words)
	}
}

// large is a full batch in which each workload has host names of its own, which compress badly.
func large(hosts int) *record {
	r := sample()
	r.items = nil
	for i := range MaxTargets {
		var names []any
		for range hosts {
			names = append(names, "ip-"+rand.Text())
		}
		r.items = append(r.items, &item{Apply: Row{Target: named(fmt.Sprint("app-", i)), Outcome: NotStarted}, Changes: []patch.Change{{Before: names, After: names}}})
	}
	return r
}

func TestTheLargestBatchFitsAndAnOutcomeRewritesOnePart(t *testing.T) {
	s, r := serviceIn(t.TempDir()), large(100)
	s.put(t, r)
	stored, err := s.Store.List(t.Context(), parts)
	must(t, err)
	for _, one := range stored {
		if len(one.Data) > store.MaxSize {
			t.Errorf("%s has %d bytes", one.Name, len(one.Data))
		}
	}
	last := r.items[MaxTargets-1]
	last.Apply.Outcome = Changed
	last.touch()
	c := r.checkpoint()
	must(t, s.write(t.Context(), r.Batch, c))
	if got := s.get(t, r.Batch); len(c.parts) != 1 || len(got.items) != MaxTargets || got.items[MaxTargets-1].Apply.Outcome != Changed {
		t.Errorf("%d parts were written, and %d targets read", len(c.parts), len(got.items))
	}
	if err := large(250).arrange(); !problem.Is(err, problem.TooLarge) {
		t.Errorf("a record past the limit gives %v", err)
	}
}

func TestTheNewest500RecordsAreKept(t *testing.T) {
	folder := t.TempDir()
	s := serviceIn(folder)
	for i := range keptRecords + 3 {
		r := sample()
		r.Batch, r.Time = fmt.Sprint("b", i), r.Time.Add(time.Duration(i)*time.Millisecond)
		s.put(t, r)
	}
	must(t, os.WriteFile(filepath.Join(folder, headers, "newer.json"), []byte(`{"format": 3}`), 0o600))
	_, unlock, err := s.Store.Lock(t.Context(), keyOf("b1"))
	must(t, err)
	s.prune(t.Context())
	unlock()

	all, unreadable, err := s.readHeaders(t.Context())
	must(t, err)
	left, err := s.Store.List(t.Context(), parts)
	must(t, err)
	got := []any{len(all), all[keptRecords-1].Batch, all[len(all)-1].Batch, len(left), len(unreadable)}
	if diff := cmp.Diff([]any{keptRecords + 1, "b3", "b1", keptRecords + 1, 1}, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestARecordThatOutcomesHaveGrownPastTheLimitStillStartsAJob(t *testing.T) {
	r := sample()
	must(t, r.arrange())
	r.items[0].Changes[0].Before = strings.Repeat("x", partSize)
	r.items[0].touch()
	must(t, r.arrange())
}
