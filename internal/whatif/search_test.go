package whatif_test

import (
	"testing"

	"berth/internal/whatif"
)

func TestSearchCutsOnlyTheRows(t *testing.T) {
	files := zones.With(deployment("web", small, "a1", "b1")).With(deployment("cart", small, "a1", "b1")).Files(t)
	ask := func(search string) *whatif.Result {
		result, err := whatif.Ask(t.Context(), files, drain("zone=b"), whatif.Options{Rows: 10, Search: search})
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
	all := ask("")
	for search, want := range map[string]int{" /WEB ": 1, all.Rows[0].Namespace + "/": 2, "nothing": 0} {
		got := ask(search)
		if got.Count != want || len(got.Rows) != want {
			t.Errorf("%q finds %d rows and counts %d, want %d", search, len(got.Rows), got.Count, want)
		}
		if got.Counts != all.Counts || got.Summary.String() != all.Summary.String() || len(got.Landing) != len(all.Landing) {
			t.Errorf("%q changes the answer: %+v", search, got.Answer)
		}
	}
}
