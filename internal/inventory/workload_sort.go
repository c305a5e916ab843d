package inventory

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"berth/internal/problem"
)

// orders rearrange rows that are sorted by name.
var orders = map[string]func([]*Workload){
	"name":    func([]*Workload) {},
	"ns":      groupBy(func(w *Workload) string { return w.Namespace }),
	"kind":    groupBy(func(w *Workload) string { return w.Kind }),
	"pending": groupBy(func(w *Workload) int { return w.Pending }),
}

func parseSort(text string) (func([]*Workload), error) {
	name, reversed := strings.CutPrefix(strings.ToLower(strings.TrimSpace(text)), "-")
	order := orders[cmp.Or(name, "name")]
	switch {
	case order == nil:
		return nil, problem.InField(problem.BadRequest, "sort", "must be name, ns, kind or pending, with - before it to reverse; not %q", text)
	case reversed:
		return func(rows []*Workload) { order(rows); slices.Reverse(rows) }, nil
	}
	return order, nil
}

// groupBy is a stable sort that takes linear time, for a key with few values.
func groupBy[K cmp.Ordered](key func(*Workload) K) func([]*Workload) {
	return func(rows []*Workload) {
		// Each key's counter first counts its rows, and then says where its next row goes.
		counters := map[K]*int{}
		counterOf := make([]*int, len(rows))
		for i, row := range rows {
			counter := counters[key(row)]
			if counter == nil {
				counter = new(int)
				counters[key(row)] = counter
			}
			*counter++
			counterOf[i] = counter
		}
		next := 0
		for _, k := range slices.Sorted(maps.Keys(counters)) {
			*counters[k], next = next, next+*counters[k]
		}
		for i, row := range slices.Clone(rows) {
			rows[*counterOf[i]] = row
			*counterOf[i]++
		}
	}
}
