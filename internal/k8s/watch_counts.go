package k8s

import "berth/internal/problem"

// WatchCounts counts the watches of all clusters by their state.
func (r *Registry) WatchCounts() map[string]int {
	counts := map[string]int{"current": 0, "loading": 0, "forbidden": 0, "absent": 0, "broken": 0}
	for _, c := range *r.clusters.Load() {
		for w := range c.watches.Range {
			counts[w.(*Watch).stateName()]++
		}
	}
	return counts
}

func (w *Watch) stateName() string {
	switch state := w.state.Load(); {
	case w.cluster.unreachable.Load() != nil:
		return "broken"
	case state.following:
		return "current"
	case state.err == nil || state.patience() > 0:
		return "loading"
	case state.err.Reason == problem.Forbidden:
		return "forbidden"
	case state.err.Reason == problem.KindNotFound:
		return "absent"
	}
	return "broken"
}
