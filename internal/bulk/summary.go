package bulk

import (
	"slices"
	"time"

	"berth/internal/i18n"
	"berth/internal/patch"
)

// A BatchState says how a batch stands as a whole.
type BatchState string // @name BatchState

// The states of a batch.
const (
	Running    BatchState = "running"
	Completed  BatchState = "done"
	Incomplete BatchState = "incomplete"
	Undone     BatchState = "undone"
)

// Counts has the number of rows with each outcome. A row that is stalled, reverted or skipped counts there too.
type Counts struct {
	Changed    int `json:"changed" validate:"required"`
	Unchanged  int `json:"unchanged" validate:"required"`
	Conflict   int `json:"conflict" validate:"required"`
	Refused    int `json:"refused" validate:"required"`
	NotStarted int `json:"notStarted" validate:"required"`
	Stalled    int `json:"stalled" validate:"required"`
	Reverted   int `json:"reverted" validate:"required"`
	Skipped    int `json:"skipped" validate:"required"`
} // @name BatchCounts

func (c *Counts) count(row Row) {
	one := func(counts bool) int {
		if counts {
			return 1
		}
		return 0
	}
	c.add(Counts{
		Changed: one(row.Outcome == Changed), Unchanged: one(row.Outcome == Unchanged), Conflict: one(row.Outcome == Conflict),
		Refused: one(row.Outcome == Refused), NotStarted: one(row.Outcome == NotStarted),
		Stalled: one(row.State == Stalled), Reverted: one(row.State == Reverted), Skipped: one(row.Skipped),
	})
}

func (c *Counts) add(other Counts) {
	c.Changed += other.Changed
	c.Unchanged += other.Unchanged
	c.Conflict += other.Conflict
	c.Refused += other.Refused
	c.NotStarted += other.NotStarted
	c.Stalled += other.Stalled
	c.Reverted += other.Reverted
	c.Skipped += other.Skipped
}

// A Summary describes a batch, as far as the caller may see its targets.
type Summary struct {
	Batch string `json:"batch" validate:"required"`
	// When its first job began, who began it, and why.
	Time   time.Time `json:"time" validate:"required" format:"date-time"`
	User   string    `json:"user" validate:"required"`
	Reason string    `json:"reason" validate:"required"`
	// Its edits in a few words.
	Summary string `json:"summary" validate:"required"`
	// The summary, worded for people.
	Title    i18n.Text  `json:"title" validate:"required"`
	Clusters []string   `json:"clusters" validate:"required"`
	State    BatchState `json:"state" validate:"required"`
	// What its latest job does or did. The outcomes are those of that action.
	Action Action `json:"action" validate:"required"`
	// The number of rows.
	Count  int    `json:"count" validate:"required"`
	Counts Counts `json:"counts" validate:"required"`
} // @name BatchSummary

// A JobStart says who applied, resumed or undid a batch.
type JobStart struct {
	Action Action    `json:"action" validate:"required"`
	Time   time.Time `json:"time" validate:"required" format:"date-time"`
	User   string    `json:"user" validate:"required"`
	Reason string    `json:"reason,omitzero"`
} // @name BatchJob

func (h header) summary() Summary {
	return Summary{
		Batch: h.Batch, Time: h.Time.Truncate(time.Second), User: h.User, Reason: h.Reason,
		Summary: h.Summary, Title: patch.Title(h.Summary), State: h.State, Action: h.Action,
	}
}

func (s *Summary) include(cluster string, counts Counts) {
	if at, listed := slices.BinarySearch(s.Clusters, cluster); !listed {
		s.Clusters = slices.Insert(s.Clusters, at, cluster)
	}
	s.Counts.add(counts)
	s.Count += counts.Changed + counts.Unchanged + counts.Conflict + counts.Refused + counts.NotStarted
}

func (s *Summary) includeRow(row Row) {
	var counts Counts
	counts.count(row)
	s.include(row.Cluster, counts)
}
