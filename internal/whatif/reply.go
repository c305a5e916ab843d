package whatif

import (
	"berth/internal/i18n"
	"berth/internal/preview"
	"berth/internal/problem"
)

// A Verdict says how a workload comes through.
type Verdict string

// The verdicts, the worst first. All but Depends hold whatever the scheduler chooses.
const (
	Down     Verdict = "down"
	Degraded Verdict = "degraded"
	Blocked  Verdict = "blocked"
	Depends  Verdict = "depends"
	Recovers Verdict = "recovers"
)

// A Result answers a Question. With each, its own rows are empty, and its counts are of groups.
type Result struct {
	Answer
	// With each: one answer for each value of the label, the worst first. Together they hold at most 10,000 rows.
	Groups []Group `json:"groups" validate:"required"`
	// What the answer takes for granted.
	Assumptions []i18n.Text `json:"assumptions" validate:"required"`
	// What Berth or the caller could not see.
	Warnings []problem.Warning `json:"warnings" validate:"required"`
} // @name WhatIf

// A Group is the answer for the nodes that have one value of a label.
type Group struct {
	Value string `json:"value" validate:"required"`
	Answer
} // @name WhatIfGroup

// An Answer says what comes of losing or draining one set of nodes. What the caller may not list is counted and not named.
type Answer struct {
	Summary i18n.Text `json:"summary" validate:"required"`
	// The worst of all the workloads. It is degraded also where some must lose pods, and only the scheduler decides which.
	Verdict Verdict `json:"verdict" validate:"required" swaggertype:"string" enums:"down,degraded,blocked,depends,recovers"`
	// Whether every workload recovers on other nodes, and keeps a ready pod throughout.
	Safe   bool   `json:"safe" validate:"required"`
	Counts Counts `json:"counts" validate:"required"`
	// The nodes that are lost or drained, by name, and how many. A group names the first 200.
	Nodes     []string `json:"nodes" validate:"required"`
	NodeCount int      `json:"nodeCount" validate:"required"`
	// Pods that leave those nodes, and how many of their successors find no node, in the worst case.
	Displaced int `json:"displaced" validate:"required"`
	Pending   int `json:"pending" validate:"required"`
	// The rows before paging, and the workloads that you may not list.
	Count  int   `json:"count" validate:"required"`
	Hidden int   `json:"hidden" validate:"required"`
	Rows   []Row `json:"rows" validate:"required"`
	// Where the new pods of all the rows are likely to land. Empty in a group.
	Landing []preview.Occupancy `json:"landing" validate:"required"`
	// What else to know before you do it.
	Notes []i18n.Text `json:"notes" validate:"required"`
	// For a drain: the command that was simulated, with the flags that these pods need.
	Command string `json:"command,omitzero"`
}

// Counts has the number under each verdict.
type Counts struct {
	Down     int `json:"down" validate:"required"`
	Degraded int `json:"degraded" validate:"required"`
	Blocked  int `json:"blocked" validate:"required"`
	Depends  int `json:"depends" validate:"required"`
	Recovers int `json:"recovers" validate:"required"`
	// Those of recovers that have an outage on the way or, of groups, that are not safe.
	Outages int `json:"outages" validate:"required"`
} // @name WhatIfCounts

// A Row is a workload, or a bare pod, that loses a pod.
type Row struct {
	// "core" for the core group.
	Group string `json:"group" validate:"required"`
	// Absent for a kind that Berth cannot edit.
	Version   string `json:"version,omitzero"`
	Kind      string `json:"kind" validate:"required"`
	Namespace string `json:"ns" validate:"required"`
	Name      string `json:"name" validate:"required"`
	// Its ready pods now, at the worst moment, and in the end. Where the scheduler's choice matters, each is the worst case.
	Ready     int       `json:"ready" validate:"required"`
	Survivors int       `json:"survivors" validate:"required"`
	Recovered int       `json:"recovered" validate:"required"`
	Verdict   Verdict   `json:"verdict" validate:"required" swaggertype:"string" enums:"down,degraded,blocked,depends,recovers"`
	Msg       i18n.Text `json:"msg" validate:"required"`
	// Whether it recovers on other nodes, and keeps a ready pod throughout.
	Safe bool `json:"safe" validate:"required"`
	// Edits that place its pods on the nodes that are left, or spread them so that not all are lost at once, each simulated, the best first. They are sought for the first 50 such rows of a reply.
	Fixes []preview.Fix `json:"fixes" validate:"required"`
	// Where its new pods are likely to land: the first 20 nodes by name, and how many. An added node is named NODE+1, NODE+2 and so on.
	Landing      []preview.Occupancy `json:"landing" validate:"required"`
	LandingCount int                 `json:"landingCount" validate:"required"`
	// Such as data that is lost with a pod, or a mark that asks an autoscaler not to evict it.
	Notes []i18n.Text `json:"notes" validate:"required"`
} // @name WhatIfRow
