// Package outcome holds Berth's forecasts against what real controllers and a real scheduler then do, in random worlds.
package outcome

import (
	"context"
	"flag"
	"testing"
)

var cases = flag.Int("cases", usualCases, "how many edits to make, at least")

const (
	usualCases = 150
	// From longRun cases on, every feature must occur, and the share of depends is known well enough.
	longRun            = 1000
	mostDependsPercent = 5

	rollouts  = "edits of workloads"
	taints    = "taints of nodes"
	said      = "said "
	overdrawn = "not compared, as Kubernetes overdrew a quota"
)

// Even a short run must have met the usual, and a long one the rare too.
var (
	usual = []string{
		deployment, statefulSet, daemonSet, taints, "said finishes", "said stalls", "ready pods were lost for good",
		"an edit of a stalled rollout", "an undo of a stalled rollout", "another workload's pending pod",
	}
	rare = []string{
		"said depends", "Recreate", "parallel pod management", "a partition", "a DaemonSet that surges",
		"a host port", "a tainted node", "a node selector", "required node affinity", "pod affinity", "pod anti-affinity", "a hard spread",
		"preempted: some were", "preempted: its own pods", "a disruption budget", "a class that never preempts",
		"a quota", "a quota that refuses pods already", "a quota for a priority class", "an unready pod", "a dead node", "PodMustBeDeleted", "deleteStuckPods",
		"claim templates", "ephemeral volumes", "a Deployment with a ReadWriteOnce claim", "ReadWriteOncePod", "allowed topologies", "immediate binding",
		"an attach limit", "storage capacity", "local volumes", "static volumes", "volumes that need no attaching",
		"a fix that Berth offered", "PodMustBeDeleted: deleting it let the rollout finish", "taints: pods were evicted", "taints: a workload was stranded",
	}
)

func TestForecastIsWhatHappens(t *testing.T) {
	counts := experiment{cases: *cases, draw: (*world).drawForEdits, act: (*site).editOrTaint, again: "-cases 1"}.run(t)
	if *cases >= longRun {
		counts.requireShare(t, said+"depends", rollouts, mostDependsPercent)
		counts.requireAll(t, rare)
	}
	if *cases >= usualCases {
		counts.requireAll(t, usual)
	}
}

func (s *site) editOrTaint(ctx context.Context, last bool) (*trial, error) {
	// After these two, the world is no longer as its model says.
	if last && s.chance(30) {
		return s.taintNode(ctx)
	} else if last && s.stalled() && s.chance(60) {
		return s.fixTarget(ctx)
	}
	return s.editTarget(ctx)
}
