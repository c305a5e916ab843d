package problem

// A Code is the machine-readable kind of a warning.
type Code string

// The codes of a write.
const (
	AlsoChanged         Code = "AlsoChanged"
	ClusterWarning      Code = "ClusterWarning"
	HistoryNotKept      Code = "HistoryNotKept"
	ManagedElsewhere    Code = "ManagedElsewhere"
	MayNotLast          Code = "MayNotLast"
	Mutated             Code = "Mutated"
	OperatorNote        Code = "OperatorNote"
	ToleratesEverything Code = "ToleratesEverything"
)

// The codes of a preview.
const (
	AllowedNotRequired      Code = "AllowedNotRequired"
	DaemonSetsBlocked       Code = "DaemonSetsBlocked"
	DryRunSkipped           Code = "DryRunSkipped"
	ExceedsDisruptionBudget Code = "ExceedsDisruptionBudget"
	FullOutage              Code = "FullOutage"
	NeedsScaleUp            Code = "NeedsScaleUp"
	NoNodeFits              Code = "NoNodeFits"
	NotAllReplicasFit       Code = "NotAllReplicasFit"
	PlacementUnknown        Code = "PlacementUnknown"
	PodMustBeDeleted        Code = "PodMustBeDeleted"
	PodRejected             Code = "PodRejected"
	PodsEvicted             Code = "PodsEvicted"
	PodsPreempted           Code = "PodsPreempted"
	ReadyPodsLost           Code = "ReadyPodsLost"
	RolloutMayStall         Code = "RolloutMayStall"
	RolloutStalls           Code = "RolloutStalls"
	UnevenSpread            Code = "UnevenSpread"
	WorkloadsStranded       Code = "WorkloadsStranded"
)

// The codes that only findings have.
const (
	BudgetBlocksDrain    Code = "BudgetBlocksDrain"
	BudgetsOverlap       Code = "BudgetsOverlap"
	DaemonSetMissesNodes Code = "DaemonSetMissesNodes"
	NextRolloutStalls    Code = "NextRolloutStalls"
	RuleViolated         Code = "RuleViolated"
	ScaleOutBlocked      Code = "ScaleOutBlocked"
	SingleNode           Code = "SingleNode"
	SingleZone           Code = "SingleZone"
	UnknownLabel         Code = "UnknownLabel"
	UnusedToleration     Code = "UnusedToleration"
)

// The codes of what a list of findings may lack.
const (
	AutoscalersUnknown Code = "AutoscalersUnknown"
	FixesSkipped       Code = "FixesSkipped"
	TemplateUnreadable Code = "TemplateUnreadable"
	UnknownIgnoreCode  Code = "UnknownIgnoreCode"
)

// The codes of what a check may have missed.
const (
	DuplicateObject Code = "DuplicateObject"
	OutcomeDepends  Code = "OutcomeDepends"
	PodsUnknown     Code = "PodsUnknown"
	RolloutUnknown  Code = "RolloutUnknown"
	UnknownField    Code = "UnknownField"
)

// The codes of a list, a job, an export or a what-if.
const (
	BudgetsUnknown   Code = "BudgetsUnknown"
	ClusterDown      Code = "ClusterDown"
	GroupsDown       Code = "GroupsDown"
	RecordUnreadable Code = "RecordUnreadable"
	RemoveFromValues Code = "RemoveFromValues"
	WorkloadsHidden  Code = "WorkloadsHidden"
)

// The codes of a Karmada policy or template.
const (
	DividesReplicas     Code = "DividesReplicas"
	LazyPolicy          Code = "LazyPolicy"
	NarrowsPolicy       Code = "NarrowsPolicy"
	NoMemberFits        Code = "NoMemberFits"
	PlacedByMembers     Code = "PlacedByMembers"
	SchedulingSuspended Code = "SchedulingSuspended"
	WidensPolicy        Code = "WidensPolicy"
)

// The codes of a member's rename: what blocks it, and what it finds. A journal stores some of them.
const (
	DeletionProtected   Code = "DeletionProtected"
	DispatchSuspended   Code = "DispatchSuspended"
	Evicting            Code = "Evicting"
	Failover            Code = "Failover"
	GitOps              Code = "GitOps"
	LabelKept           Code = "LabelKept"
	LacksRights         Code = "Forbidden"
	Leftover            Code = "Leftover"
	More                Code = "More"
	MultiClusterService Code = "MultiClusterService"
	NameInUse           Code = "NameInUse"
	NameTaken           Code = "NameTaken"
	NotAdopted          Code = "NotAdopted"
	NotReady            Code = "NotReady"
	OverridesDiffer     Code = "OverridesDiffer"
	PullMode            Code = "PullMode"
	SameCluster         Code = "SameCluster"
	Unfinished          Code = "Unfinished"
	Unschedulable       Code = "Unschedulable"
	WorkPending         Code = "WorkPending"
	WriteRefused        Code = "WriteRefused"
)
