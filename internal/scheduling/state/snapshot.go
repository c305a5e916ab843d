package state

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/third_party/forked/golang/btree"
)

// A Snapshot is a cluster at one moment. Any number of goroutines may read and fork it; one that
// writes to it must be its only user.
type Snapshot struct {
	// Objects is what else bears on placement. A Cache leaves it empty, since it depends on who asks.
	Objects Objects

	forking sync.Mutex
	// generation marks the parts that no other snapshot has, and that may be written in place.
	generation generation

	names  *nodeNames
	labels *nodeLabels
	infos  *nodeInfos
	layout *layout
	// beforeRemovals is the snapshot before RemoveNode, as long as no node has come or been relabelled since.
	beforeRemovals *Snapshot
	// versions tells selections which nodes have changed since a condition was last judged.
	versions   nodeVersions
	selections *nodeSelections
	// reserved is by the name of a pool.
	reserved map[string]Resources

	pods *btree.BTree[*Pod]
	// unsettled has those of the pods that are pending or terminating.
	unsettled *btree.BTree[*Pod]
	members   *btree.BTree[*Members]
	claims    *btree.BTree[claimUse]
	// bindings and boundVolumes are what a forecast has bound so far.
	bindings     *btree.BTree[*Binding]
	boundVolumes *btree.BTree[string]
	// byLabel and byOwner find classes by their pods, and byAntiAffinity by the pods that they keep away.
	byLabel, byOwner, byAntiAffinity classIndex
	// byScoredTerm finds them by the pods that their other affinity terms match.
	byScoredTerm classIndex
}

// Objects is what a question needs to know beyond nodes and pods. The zero value is a cluster with nothing else in it.
type Objects struct {
	// NamespaceLabels must not block. It is nil if namespaces are unknown.
	NamespaceLabels func(namespace string) map[string]string
	Storage
	// Budgets gives those of a namespace, without blocking. It is nil if they are unknown.
	Budgets func(namespace string) []DisruptionBudget
	// Quotas are those of the namespaces that are asked about, and Unmade the pods that controllers there have yet to make.
	Quotas []Quota
	Unmade []Unmade
	// Controller gives nil for one that cannot be read. It is nil itself where a question displaces no pods.
	Controller func(*PodClass) *Controller
	// Outage is set where nodes have been lost.
	Outage *Outage
	// Now is in Unix seconds.
	Now   int64
	Pools []Pool
	// PoolsUnknown is set where an autoscaler runs whose pools are not among Pools.
	PoolsUnknown bool
	Devices      DeviceObjects
	// SomePods is set if the snapshot holds only part of the cluster's pods.
	SomePods bool
	// NodesHidden is set for a caller who may not list nodes. They count, and neither they nor their labels may be named.
	NodesHidden bool
}

type generation uint64

var lastGeneration atomic.Uint64

func newGeneration() generation { return generation(lastGeneration.Add(1)) }

// treeDegree trades the depth of a tree against what a write copies.
const treeDegree = 32

// NewSnapshot makes an empty cluster.
func NewSnapshot() *Snapshot {
	return &Snapshot{
		generation: newGeneration(),
		names:      &nodeNames{slots: map[string]int{}},
		labels:     &nodeLabels{keys: map[string]int{}},
		layout:     &layout{},
		selections: newNodeSelections(),
		infos:      &nodeInfos{priorities: map[int32]int{}},
		pods:       btree.New(treeDegree, podLess),
		unsettled:  btree.New(treeDegree, podLess),
		members:    btree.New(treeDegree, func(a, b *Members) bool { return a.id < b.id }),
		claims:     btree.New(treeDegree, claimUse.less),
		bindings:   btree.New(treeDegree, (*Binding).less), boundVolumes: btree.New(treeDegree, cmp.Less[string]),
		byLabel: newClassIndex(), byOwner: newClassIndex(), byAntiAffinity: newClassIndex(), byScoredTerm: newClassIndex(),
	}
}

// Fork gives a snapshot that can be written to without changing this one, nor this one it.
func (s *Snapshot) Fork() *Snapshot {
	s.forking.Lock()
	defer s.forking.Unlock()
	s.generation = newGeneration()
	return &Snapshot{
		Objects: s.Objects, generation: newGeneration(), names: s.names, labels: s.labels, infos: s.infos, reserved: s.reserved,
		layout: s.layout, beforeRemovals: s.beforeRemovals, versions: s.versions, selections: s.selections,
		pods: s.pods.Clone(), unsettled: s.unsettled.Clone(), members: s.members.Clone(), claims: s.claims.Clone(),
		bindings: s.bindings.Clone(), boundVolumes: s.boundVolumes.Clone(),
		byLabel: s.byLabel.clone(), byOwner: s.byOwner.clone(), byAntiAffinity: s.byAntiAffinity.clone(), byScoredTerm: s.byScoredTerm.clone(),
	}
}

// With is a Fork that has these objects.
func (s *Snapshot) With(objects Objects) *Snapshot {
	fork := s.Fork()
	fork.Objects = objects
	return fork
}

// WithoutPods makes a snapshot of the same nodes, and nothing else.
func (s *Snapshot) WithoutPods() *Snapshot {
	bare := NewSnapshot()
	for _, n := range s.Nodes() {
		bare.SetNode(n.Node)
	}
	return bare
}

// Unscheduled makes a snapshot of a namespace's pods that have no node, and nothing else.
func (s *Snapshot) Unscheduled(namespace string) *Snapshot {
	part := NewSnapshot()
	for p := range s.Unsettled() {
		if p.Namespace == namespace && p.Node == "" {
			part.SetPod(p)
		}
	}
	return part
}

// NamespaceLabels gives only a namespace's name where namespaces are unknown.
func (s *Snapshot) NamespaceLabels(name string) labels.Set {
	if s.Objects.NamespaceLabels != nil {
		return s.Objects.NamespaceLabels(name)
	}
	return labels.Set{corev1.LabelMetadataName: name}
}

// nodeNames is the part of a snapshot that changes only when a name comes or goes.
type nodeNames struct {
	generation generation
	slots      map[string]int
	spareSlots []int
}

// nodeLabels is the part that changes when a node comes, goes or is relabelled.
type nodeLabels struct {
	generation generation
	// keys counts the nodes that have each label.
	keys map[string]int
}

// A layout is shared by the snapshots whose nodes have the same labels and slots. Its parts are made on first use.
type layout struct {
	// topologies maps a label key to its *Topology.
	topologies sync.Map
	order      NodeOrder
}

// nodeInfos is the part that changes with each pod that is bound.
type nodeInfos struct {
	generation generation
	bySlot     []*NodeInfo
	// byName has those whose node exists.
	byName []*NodeInfo
	// priorities counts the bound pods at each priority.
	priorities map[int32]int
}

func (s *Snapshot) writableNames() *nodeNames {
	if n := s.names; n.generation != s.generation {
		s.names = &nodeNames{s.generation, maps.Clone(n.slots), slices.Clone(n.spareSlots)}
	}
	return s.names
}

func (s *Snapshot) writableInfos() *nodeInfos {
	if n := s.infos; n.generation != s.generation {
		s.infos = &nodeInfos{s.generation, slices.Clone(n.bySlot), slices.Clone(n.byName), maps.Clone(n.priorities)}
	}
	return s.infos
}

// tally keeps no zeros, so that the map holds only what exists.
func tally[K comparable](counts map[K]int, key K, delta int) {
	if counts[key] += delta; counts[key] == 0 {
		delete(counts, key)
	}
}

// without removes one occurrence in place, and does not keep the order.
func without[T comparable](all []T, one T) []T {
	at, last := slices.Index(all, one), len(all)-1
	if at < 0 {
		return all
	}
	all[at] = all[last]
	clear(all[last:])
	return all[:last]
}
