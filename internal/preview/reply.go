package preview

import (
	"time"

	"berth/internal/i18n"
	"berth/internal/patch"
	"berth/internal/problem"
	"berth/internal/scheduling/simulate"
)

// A Preview says what a change would do to where pods run. Lists of names are sorted, and capped
// by the request's limit; counts are always whole.
type Preview struct {
	// What happens, or why pods are pending, and the smallest fix.
	Summary i18n.Text `json:"summary" validate:"required"`
	// True for a caller who may get placements and not list nodes. Every list of nodes or pools is then empty.
	NodesHidden bool `json:"nodesHidden,omitzero"`
	// Whole fixes, each simulated, the best first.
	Fixes []Fix `json:"fixes" validate:"required"`
	// Null for a Node, and where placement is unknown.
	Before *Placement `json:"before" extensions:"x-nullable"`
	After  *Placement `json:"after" extensions:"x-nullable"`
	// Nodes that fit only after the change, once the workload's own pods are gone.
	Gained      []string `json:"gained" validate:"required"`
	GainedCount int      `json:"gainedCount" validate:"required"`
	// Nodes that fit only before the change, once the workload's own pods are gone.
	Lost      []string `json:"lost" validate:"required"`
	LostCount int      `json:"lostCount" validate:"required"`
	// Nodes that fit both before and after, once the workload's own pods are gone.
	Kept      []string `json:"kept" validate:"required"`
	KeptCount int      `json:"keptCount" validate:"required"`
	// The kept and gained nodes that the pod's soft rules score highest; none if all score alike.
	Preferred      []string `json:"preferred" validate:"required"`
	PreferredCount int      `json:"preferredCount" validate:"required"`
	// Where the workload's pods run now.
	Current      []Occupancy `json:"current" validate:"required"`
	CurrentCount int         `json:"currentCount" validate:"required"`
	// Null for a Node, and where placement is unknown.
	Rollout *Rollout `json:"rollout" extensions:"x-nullable"`
	// With no edits: what a restart would come to. Null otherwise, and where the controller replaces no pods.
	NextRollout *Rollout `json:"nextRollout" extensions:"x-nullable"`
	// What the cluster itself says, newest first.
	Observed []Observation `json:"observed" validate:"required"`
	// Ready edits for some of the warnings.
	Remedies []Remedy `json:"remedies" validate:"required"`
	Impact
} // @name Preview

// A Placement says where pods of one template can run.
type Placement struct {
	// Nodes in the cluster.
	Total int `json:"total" validate:"required"`
	// Nodes on which one more pod passes the scheduler's filters right now.
	Fit   int      `json:"fit" validate:"required"`
	Nodes []string `json:"nodes" validate:"required"`
	// Nodes that its selectors, node affinity and tolerations allow, full or not.
	Eligible int `json:"eligible" validate:"required"`
	// Autoscaler pools that could add a node for it.
	Pools     []string `json:"pools" validate:"required"`
	PoolCount int      `json:"poolCount" validate:"required"`
	// Every other node, under the first filter that it fails.
	Rejected []Rejection `json:"rejected" validate:"required"`
	// Pods wanted.
	Replicas int `json:"replicas" validate:"required"`
	// How many of them find a node once the workload's present pods are gone.
	Placeable int `json:"placeable" validate:"required"`
	// What applies to this pod and was not evaluated.
	Unchecked []i18n.Text `json:"unchecked" validate:"required"`
} // @name Placement

// A Rejection is the nodes that fail one filter for one reason.
type Rejection struct {
	// The scheduler plugin's name.
	Rule   string    `json:"rule" validate:"required" example:"TaintToleration"`
	Detail i18n.Text `json:"detail" validate:"required"`
	Count  int       `json:"count" validate:"required"`
	Nodes  []string  `json:"nodes" validate:"required"`
	// Edits that would lift the rejection, to be sent after those previewed. Often none.
	Fix []patch.Edit `json:"fix" validate:"required"`
} // @name Rejection

// A Rollout says how the controller gets from the old pods to the new.
type Rollout struct {
	// Pods that may run beyond the replicas wanted.
	Surge int `json:"surge" validate:"required"`
	// Pods that may be down at once.
	Unavailable int `json:"unavailable" validate:"required"`
	// finishes and stalls hold whatever the scheduler chooses.
	Outcome simulate.Outcome `json:"outcome" validate:"required" swaggertype:"string" enums:"finishes,stalls,depends"`
	// Whether the outcome is stalls: the rollout would never finish by itself.
	Stalls bool `json:"stalls" validate:"required"`
	// What an outcome of depends depends on.
	DependsOn []i18n.Text `json:"dependsOn" validate:"required"`
	// Pods that are ready now.
	Ready int `json:"ready" validate:"required"`
	// Ready pods at the worst moment, and in the end. Where the scheduler's choice matters, each is the worst case.
	Lowest int `json:"lowest" validate:"required"`
	Final  int `json:"final" validate:"required"`
	// Ready pods from now to that end, in at most 60 steps.
	Steps []RolloutStep `json:"steps" validate:"required"`
	// Where the default scores put the pods of the new template. The scheduler breaks ties at random.
	Landing      []Occupancy `json:"landing" validate:"required"`
	LandingCount int         `json:"landingCount" validate:"required"`
} // @name RolloutPreview

// A RolloutStep counts the ready pods at one moment of a rollout.
type RolloutStep struct {
	// Of earlier templates.
	Old int `json:"old" validate:"required"`
	New int `json:"new" validate:"required"`
} // @name RolloutStep

// A Fix is edits that place the pods and let the rollout finish.
type Fix struct {
	// To be sent after those previewed.
	Edits   []patch.Edit `json:"edits" validate:"required"`
	Summary i18n.Text    `json:"summary" validate:"required"`
	// Pods that find a node with it.
	Placeable int `json:"placeable" validate:"required"`
	// Whether it must be written with deleteStuckPods=true. Such a fix may have no edits.
	DeleteStuckPods bool `json:"deleteStuckPods" validate:"required"`
} // @name Fix

// An Occupancy is how many of a workload's pods run on one node.
type Occupancy struct {
	Node string `json:"node" validate:"required"`
	Pods int    `json:"pods" validate:"required"`
} // @name Occupancy

// An Observation is something that the cluster has said about a workload or its pods.
type Observation struct {
	Reason string `json:"reason" validate:"required" example:"FailedScheduling"`
	// The cluster's own words.
	Msg string `json:"msg" validate:"required"`
	// The object that it was said of.
	Kind string    `json:"kind" validate:"required"`
	Name string    `json:"name" validate:"required"`
	Time time.Time `json:"time" validate:"required" format:"date-time"`
} // @name Observation

// A Remedy is the edits that would answer a warning.
type Remedy struct {
	// The warning's code.
	Code problem.Code `json:"code" validate:"required" swaggertype:"string" example:"RolloutStalls"`
	Msg  i18n.Text    `json:"msg" validate:"required"`
	Fix  []patch.Edit `json:"fix" validate:"required"`
} // @name Remedy

// An Impact is what a change destroys outside a rollout's budget. What the caller may not list is
// counted and not named.
type Impact struct {
	Evictions
	// Pods that the scheduler would delete to make room.
	Preempted      []Victim `json:"preempted" validate:"required"`
	PreemptedCount int      `json:"preemptedCount" validate:"required"`
	Disruptions
	// Workloads that a Node's change leaves with no node.
	Stranded      []Ref `json:"stranded" validate:"required"`
	StrandedCount int   `json:"strandedCount" validate:"required"`
	// DaemonSets that could no longer start a pod on the changed Node.
	BlockedDaemonSets     []Ref `json:"blockedDaemonSets" validate:"required"`
	BlockedDaemonSetCount int   `json:"blockedDaemonSetCount" validate:"required"`

	loss Loss
} // @name Impact

// Evictions are the pods that a change deletes.
type Evictions struct {
	Evicted      []Eviction `json:"evicted" validate:"required"`
	EvictedCount int        `json:"evictedCount" validate:"required"`
} // @name Evictions

// An Eviction is a pod that a change deletes.
type Eviction struct {
	Namespace string `json:"ns" validate:"required"`
	Name      string `json:"name" validate:"required"`
	// Empty if you may not list nodes.
	Node string `json:"node" validate:"required"`
	// 0 is at once.
	AfterSeconds int64 `json:"afterSeconds" validate:"required"`
} // @name Eviction

// A Victim is a pod that is preempted.
type Victim struct {
	Namespace string `json:"ns" validate:"required"`
	Name      string `json:"name" validate:"required"`
	// Empty if you may not list nodes.
	Node string `json:"node" validate:"required"`
} // @name Victim

// A Ref names a workload.
type Ref struct {
	// Empty for the core group.
	Group     string `json:"group" validate:"required"`
	Kind      string `json:"kind" validate:"required"`
	Namespace string `json:"ns" validate:"required"`
	Name      string `json:"name" validate:"required"`
} // @name WorkloadRef

// A Demand sets what a plan's workloads ask of one set of nodes against the room there.
type Demand struct {
	// The labels by which the workloads ask for these nodes.
	Pool i18n.Text `json:"pool" validate:"required"`
	// Nodes that the workloads' rules allow.
	Nodes     int `json:"nodes" validate:"required"`
	Workloads int `json:"workloads" validate:"required"`
	// Pods wanted, and how many of them find a node.
	Replicas  int `json:"replicas" validate:"required"`
	Placeable int `json:"placeable" validate:"required"`
	// What all the pods wanted request, by resource.
	Demand map[string]string `json:"demand" validate:"required"`
	// What the nodes have left for them, by resource, beside the pods that are not part of it.
	Room map[string]string `json:"room" validate:"required"`
} // @name PoolDemand
