package plugins

import (
	"context"
	"slices"
)

// The plugins, under the names that the scheduler reports.
const (
	NodeUnschedulable    = "NodeUnschedulable"
	NodeName             = "NodeName"
	TaintToleration      = "TaintToleration"
	NodeAffinity         = "NodeAffinity"
	NodePorts            = "NodePorts"
	NodeResourcesFit     = "NodeResourcesFit"
	VolumeRestrictions   = "VolumeRestrictions"
	NodeVolumeLimits     = "NodeVolumeLimits"
	VolumeBinding        = "VolumeBinding"
	VolumeZone           = "VolumeZone"
	PodTopologySpread    = "PodTopologySpread"
	InterPodAffinity     = "InterPodAffinity"
	DynamicResources     = "DynamicResources"
	NodeDeclaredFeatures = "NodeDeclaredFeatures"
)

// A scope says what a filter looks at, and so when it runs.
type scope int

const (
	// nodeAlone filters say which nodes are eligible, full or not.
	nodeAlone scope = iota
	// nodePods filters look at the node's own pods. The kubelet runs them too.
	nodePods
	// podVolumes filters are the scheduler's alone, which a pod that names its node never meets.
	podVolumes
	// allPods filters are the scheduler's alone too, and need every pod of the cluster.
	allPods
	// nodeOffers filters look at the devices and features that a node offers. No controller heeds them.
	nodeOffers
)

func (s scope) applies(c *cycleState) bool {
	scheduled := c.pod.Node == ""
	return (s != podVolumes || scheduled) && (s != allPods || scheduled && !c.snapshot.Objects.SomePods)
}

// filters is in the scheduler's order. preFilter may give nil for a pod that the filter has nothing to say of.
var filters = []struct {
	plugin    string
	scope     scope
	preFilter func(context.Context, *cycleState) filter
}{
	{NodeUnschedulable, nodeAlone, newNodeUnschedulable},
	{NodeName, nodeAlone, newNodeName},
	{TaintToleration, nodeAlone, newTaintToleration},
	{NodeAffinity, nodeAlone, newNodeAffinity},
	{NodePorts, nodePods, newNodePorts},
	{NodeResourcesFit, nodePods, newNodeResources},
	{VolumeRestrictions, podVolumes, newDiskConflicts},
	{VolumeRestrictions, podVolumes, newVolumeRestrictions},
	{NodeVolumeLimits, podVolumes, newNodeVolumeLimits},
	{VolumeBinding, podVolumes, newVolumeBinding},
	{VolumeZone, podVolumes, newVolumeZone},
	{PodTopologySpread, allPods, newPodTopologySpread},
	{InterPodAffinity, allPods, newPodAffinity},
	{InterPodAffinity, allPods, newPodAntiAffinity},
	{InterPodAffinity, allPods, newExistingAntiAffinity},
	{DynamicResources, nodeOffers, newDynamicResources},
	{NodeDeclaredFeatures, nodeOffers, newNodeDeclaredFeatures},
}

// scorers have the weights of the scheduler's default profile. preScore gives nil where all nodes would score alike.
var scorers = []struct {
	weight   int64
	preScore func(context.Context, *cycleState) scorer
	// own is true for those that follow rules in the pod's own spec.
	own bool
}{
	{3, scoreTaintToleration, true},
	{2, scoreNodeAffinity, true},
	{2, scorePodTopologySpread, true},
	{2, scoreDefaultSpread, false},
	{2, scoreInterPodAffinity, true},
	{2, scoreDynamicResources, false},
	{1, scoreLeastAllocated, false},
	{1, scoreBalancedAllocation, false},
}

// FilterNames lists the plugins that filter, in the scheduler's order.
func FilterNames() []string {
	var names []string
	for _, entry := range filters {
		names = append(names, entry.plugin)
	}
	return slices.Compact(names)
}
