package inventory

import (
	"cmp"
	"slices"
	"strings"
)

// newestEdits counts edits and keeps the newest, so that a first page does not sort them all.
type newestEdits struct {
	limit int64
	count int
	kept  []edit
	// trimmed is set once kept begins with limit edits in order.
	trimmed bool
}

func (n *newestEdits) add(e edit) {
	if n.count++; n.trimmed && newestFirst(e, n.kept[n.limit-1]) > 0 {
		return
	}
	if n.kept = append(n.kept, e); int64(len(n.kept))/2 >= n.limit {
		n.kept, n.trimmed = n.sorted()[:n.limit], true
	}
}

// sorted begins with the newest edits, as many as the limit.
func (n *newestEdits) sorted() []edit {
	slices.SortFunc(n.kept, newestFirst)
	return n.kept
}

// newestFirst leaves no ties, or pages would repeat and miss rows.
func newestFirst(a, b edit) int {
	if order := b.Time.Compare(a.Time); order != 0 {
		return order
	}
	return cmp.Or(
		strings.Compare(a.object.Name, b.object.Name), strings.Compare(a.object.Namespace, b.object.Namespace),
		strings.Compare(a.resource.Kind, b.resource.Kind), strings.Compare(a.resource.Group, b.resource.Group), cmp.Compare(a.age, b.age),
	)
}
