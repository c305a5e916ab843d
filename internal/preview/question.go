// Package preview says what an edit would do to where pods run: for a workload, a node, a Karmada policy, or
// many workloads in turn. It asks a Source, and knows of no connection to a cluster.
package preview

import (
	"context"

	"berth/internal/i18n"
	"berth/internal/karmada"
	"berth/internal/kinds"
	"berth/internal/patch"
	"berth/internal/problem"
	"berth/internal/source"
)

// The bounds of a preview's lists of names.
const (
	DefaultLimit = 200
	MaxLimit     = 10_000
)

// CheckLimit refuses a limit that is out of those bounds.
func CheckLimit(limit int) error {
	if limit < 0 || limit > MaxLimit {
		return problem.InField(problem.BadRequest, "limit", "must be from 0 to %d", int64(MaxLimit))
	}
	return nil
}

// A Question is one edit to preview. With a plan that changes nothing, it asks about the present.
type Question struct {
	Plan *patch.Plan
	// DryRun, if set, waits for the API server's dry run of the plan.
	DryRun func() (DryRun, error)
	// Template picks the pod template to place, where the edits do not.
	Template string
	// Quick leaves out the dry runs of Pods.
	Quick bool
	// Trimmed is set if the plan's objects lack what has nothing to do with scheduling. It goes only with Quick.
	Trimmed bool
	// DeleteStuckPods is set if the write would also delete the pods that hold its rollout up.
	DeleteStuckPods bool
	Limit           int
}

// A DryRun is an object before an edit, and as the cluster would store it.
type DryRun struct {
	Before, Stored *kinds.Object
	// Skipped, unless zero, is why the cluster was not asked.
	Skipped i18n.Text
}

func (q *Question) dryRun() (DryRun, error) {
	if q.DryRun == nil {
		return DryRun{Before: q.Plan.Before, Stored: q.Plan.After}, nil
	}
	return q.DryRun()
}

// A Result answers a Question. For a Karmada policy, the names gained, lost and kept are those of members.
type Result struct {
	Preview
	// Template is the pod template that was placed. Others that the edits change add only their warnings.
	Template string
	Members  *karmada.Impact
	Warnings []problem.Warning
	// Loss is that of all templates.
	Loss Loss `json:"-"`
	// Unknown is why a workload was not placed, if it was not.
	Unknown error `json:"-"`
}

// Ask answers a question. It stops when ctx ends.
func Ask(ctx context.Context, src source.Source, q Question) (*Result, error) {
	switch q.Plan.Before.Kind.Class {
	case kinds.Node:
		return q.ofNode(ctx, src)
	case kinds.Policy:
		return q.ofPolicy(ctx, src)
	case kinds.Workload, kinds.Pod:
	}
	return q.ofWorkload(ctx, src)
}
