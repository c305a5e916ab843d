package findings

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"berth/internal/k8s"
	"berth/internal/metrics"
)

const (
	// recountAfter is the least time between two counts of a cluster, and countTimeout the most that one takes.
	recountAfter, countTimeout = time.Minute, time.Minute
	// A count that could not be renewed for so long is no longer told.
	forgetAfter = 10 * time.Minute
)

// A tally holds each cluster's last count of findings, for /metrics.
type tally struct {
	mu        sync.Mutex
	byCluster map[*k8s.Cluster]counted
	// counting is set while clusters are counted, and ended is when they last were.
	counting bool
	ended    time.Time
}

type counted struct {
	findings map[metrics.FindingLabels]int
	at       time.Time
}

func (t *tally) keep(c *k8s.Cluster, report *Report, at time.Time) {
	findings := map[metrics.FindingLabels]int{}
	for i := range report.rows {
		findings[metrics.FindingLabels{Code: string(report.rows[i].Code), Severity: string(report.rows[i].Severity)}]++
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byCluster == nil {
		t.byCluster = map[*k8s.Cluster]counted{}
	}
	t.byCluster[c] = counted{findings, at}
}

// sum drops the counts that are too old, or of a context that has gone, and adds up the others.
func (t *tally) sum(now time.Time) metrics.Findings {
	t.mu.Lock()
	defer t.mu.Unlock()
	total := metrics.Findings{Counts: map[metrics.FindingLabels]int{}}
	for c, last := range t.byCluster {
		if now.Sub(last.at) > forgetAfter || c.Context().Err() != nil {
			delete(t.byCluster, c)
			continue
		}
		total.Clusters++
		for _, code := range Codes() {
			for _, severity := range Severities() {
				labels := metrics.FindingLabels{Code: code, Severity: severity}
				total.Counts[labels] += last.findings[labels]
			}
		}
	}
	return total
}

// recount counts the clusters that are due in the background, unless a count is running or has ended lately.
func (t *tally) recount(due func() []*k8s.Cluster, count func(*k8s.Cluster)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counting || time.Since(t.ended) < recountAfter {
		return
	}
	clusters := due()
	if t.counting = len(clusters) > 0; !t.counting {
		return
	}
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				slog.Error("panic while counting findings", "cause", cause)
			}
			t.mu.Lock()
			defer t.mu.Unlock()
			t.counting, t.ended = false, time.Now()
		}()
		for _, c := range clusters {
			count(c)
		}
	}()
}

// Counts gives the last counts at once, and has them renewed for a later call. Anyone can cause a call, so it loads no
// cluster that nobody uses, unless all is set.
func (s *Service) Counts(all bool) metrics.Findings {
	self := k8s.Caller{AsKubeconfig: true}
	s.tally.recount(func() (due []*k8s.Cluster) {
		for _, name := range s.Clusters.Names(self) {
			if c, err := s.Clusters.Cluster(self, name); err == nil && (all || s.Source(c, self).Cached() != nil) {
				due = append(due, c)
			}
		}
		return due
	}, func(c *k8s.Cluster) {
		ctx, cancel := context.WithTimeout(c.Context(), countTimeout)
		defer cancel()
		_, _ = s.examine(ctx, c, self, &request{}) // berth_findings_clusters shows that one has failed
	})
	return s.tally.sum(time.Now())
}
