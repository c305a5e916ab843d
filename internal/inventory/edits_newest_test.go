package inventory

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"berth/internal/k8s"
	"berth/internal/patch"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func TestKeepingTheNewestEditsEqualsSortingAll(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		found := newestEdits{limit: rapid.Int64Range(1, 12).Draw(t, "limit")}
		var all []edit
		for i, second := range rapid.SliceOfN(rapid.Int64Range(0, 9), 0, 80).Draw(t, "seconds") {
			e := edit{&patch.Entry{Time: time.Unix(second, 0)}, &nodeResource, &history{Key: k8s.Key{Name: fmt.Sprint(i % 3)}}, i}
			found.add(e)
			all = append(all, e)
		}
		slices.SortFunc(all, newestFirst)
		n := min(int(found.limit), len(all))
		if got := found.sorted()[:n]; found.count != len(all) || !slices.Equal(got, all[:n]) {
			t.Fatalf("%d edits begin with %v, want %d that begin with %v", found.count, got, len(all), all[:n])
		}
	})
}

func TestAHistoryIsParsedOnFirstUseAndOnce(t *testing.T) {
	reads := 0
	h := newHistory(k8s.Key{}, func() map[string]any {
		reads++
		return nil
	})
	before := reads
	h.entries()
	h.entries()
	if before != 0 || reads != 1 {
		t.Errorf("read %d times before use and %d times after two uses", before, reads)
	}
}
