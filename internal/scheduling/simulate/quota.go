package simulate

import (
	"slices"

	"berth/internal/scheduling/state"
)

// quotas is the API server's admission by ResourceQuota, during one run.
type quotas struct {
	// initial is shared with other runs, and changed has this run's copy of each namespace that it has come to.
	initial, changed map[string][]quotaUse
	// waiting is other workloads' pods that have been refused, and released is set if there may be room for one by now.
	waiting  []*pod
	released bool
}

// An ExceededQuota is a limit that has no room for one more pod.
type ExceededQuota struct {
	Quota                 *state.Quota
	Hard, Used, Requested state.Resource
}

// counts reports whether such a pod takes some of the limit.
func (e *ExceededQuota) counts(class *state.PodClass) bool {
	for at, amount := range e.Quota.Usage(class) {
		if amount > 0 && e.Quota.Hard[at].Name == e.Hard.Name {
			return true
		}
	}
	return false
}

// A quotaUse has what is counted against each of a quota's limits.
type quotaUse struct {
	*state.Quota
	used []int64
}

func countQuotas(snapshot *state.Snapshot) map[string][]quotaUse {
	all := map[string][]quotaUse{}
	for i := range snapshot.Objects.Quotas {
		quota := &snapshot.Objects.Quotas[i]
		all[quota.Namespace] = append(all[quota.Namespace], quotaUse{quota, quota.Used(snapshot)})
	}
	return all
}

func newQuotas(shared *schedulers) quotas {
	if len(shared.snapshot.Objects.Quotas) == 0 {
		return quotas{}
	}
	if shared.quotasUsed == nil {
		shared.quotasUsed = countQuotas(shared.snapshot)
	}
	return quotas{initial: shared.quotasUsed, changed: map[string][]quotaUse{}}
}

func (q *quotas) of(namespace string) []quotaUse {
	uses, copied := q.changed[namespace]
	if !copied && len(q.initial[namespace]) > 0 {
		for _, use := range q.initial[namespace] {
			uses = append(uses, quotaUse{use.Quota, slices.Clone(use.used)})
		}
		q.changed[namespace] = uses
	}
	return uses
}

// exceeded is nil if there is room for one more such pod.
func (q *quotas) exceeded(class *state.PodClass) *ExceededQuota {
	return exceededBy(q.of(class.Namespace), class, 1)
}

func exceededBy(uses []quotaUse, class *state.PodClass, pods int64) *ExceededQuota {
	for _, use := range uses {
		for at, amount := range use.Usage(class) {
			if hard, used := use.Hard[at], use.used[at]; amount > 0 && (hard.Value-used)/amount < pods {
				return &ExceededQuota{use.Quota, hard, state.Resource{Name: hard.Name, Value: used}, state.Resource{Name: hard.Name, Value: amount}}
			}
		}
	}
	return nil
}

// isOverdrawnBy reports whether more is counted than a limit allows, with such a pod among it.
func isOverdrawnBy(uses []quotaUse, class *state.PodClass) bool {
	for _, use := range uses {
		for at, amount := range use.Usage(class) {
			if amount > 0 && use.used[at] > use.Hard[at].Value {
				return true
			}
		}
	}
	return false
}

// charge counts one more pod, if there is room for it.
func (q *quotas) charge(class *state.PodClass) bool {
	if q.exceeded(class) != nil {
		return false
	}
	q.count(class, 1)
	return true
}

func (q *quotas) release(class *state.PodClass) {
	q.count(class, -1)
	q.released = true
}

func (q *quotas) count(class *state.PodClass, pods int64) {
	for _, use := range q.of(class.Namespace) {
		for at, amount := range use.Usage(class) {
			use.used[at] += pods * amount
		}
	}
}

// addRefused has the pods that a quota keeps other workloads from making wait for room. Their controllers
// back off for up to a quarter of an hour, so in some runs they do not try in time.
func (c *cluster) addRefused(except state.Ref) {
	for _, unmade := range c.snapshot.Objects.Unmade {
		if unmade.Workload == except || c.quotas.exceeded(unmade.Pod.PodClass) == nil {
			continue
		}
		c.waited, c.byChance = true, true
		for i := 0; c.strategy.retriesRefused && i < unmade.Count && len(c.quotas.waiting) < maxBystanders; i++ {
			c.quotas.waiting = append(c.quotas.waiting, &pod{template: unmade.Pod})
		}
	}
}

// createRefused reports whether a pod that was waiting has found room in its quotas.
func (c *cluster) createRefused() bool {
	q, were := &c.quotas, len(c.quotas.waiting)
	if q.released {
		if c.strategy.racing {
			shuffle(&c.strategy, q.waiting) // any controller may be the first to try again
		}
		q.waiting, q.released = slices.DeleteFunc(q.waiting, c.create), false
	}
	return len(q.waiting) < were
}
