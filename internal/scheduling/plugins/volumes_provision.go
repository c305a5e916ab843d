package plugins

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
	volumehelper "k8s.io/component-helpers/storage/volume"

	"berth/internal/scheduling/state"
)

// nodeLocalProvisioners make a directory on the pod's node. They are no CSI drivers, so no object says so.
var nodeLocalProvisioners = []string{"rancher.io/local-path", "openebs.io/local", "microk8s.io/hostpath"}

// provisioning says where a storage class would make a volume of one size.
type provisioning struct {
	// class is nil if the claim has none that makes volumes.
	class        *storagev1.StorageClass
	selectedNode string
	// inTopology is the nodes that the class allows, and provisionable those of them for which it has the capacity.
	inTopology, provisionable state.Bitset
	// room is how many such volumes the capacities hold together, or -1 if the driver reports none.
	room int64
}

type provisioningKey struct {
	class *storagev1.StorageClass
	size  int64
	waits bool
}

func (b *binder) provisioningOf(claim state.Claim, size resource.Quantity, selectedNode string) provisioning {
	if claim.Class == nil || claim.Class.Provisioner == volumehelper.NotSupportedProvisioner || claim.Object.Spec.VolumeName != "" {
		return provisioning{selectedNode: selectedNode, inTopology: b.none, provisionable: b.none, room: -1}
	}
	p := memo(&b.provisionings, provisioningKey{claim.Class, size.Value(), claim.Phase == state.ClaimWaiting}, b.readProvisioning)
	if p.selectedNode = selectedNode; selectedNode != "" {
		only := b.snapshot.NodeSet()
		if n := b.snapshot.NodeInfo(selectedNode); n != nil && p.provisionable.Has(n) {
			only.Set(n.Slot)
		}
		p.provisionable = only
	}
	return p
}

func (b *binder) readProvisioning(key provisioningKey) provisioning {
	p := provisioning{class: key.class, inTopology: b.nodesMatching(allowedTopologies(key.class)), room: -1}
	p.provisionable = p.inTopology
	driver := b.storage.CSIDriver(key.class.Provisioner)
	if !key.waits || key.size == 0 || b.storage.CSIUnknown || driver == nil || driver.Spec.StorageCapacity == nil || !*driver.Spec.StorageCapacity {
		return p
	}
	p.provisionable, p.room = b.snapshot.NodeSet(), 0
	for _, capacity := range b.storage.Capacities(key.class.Name) {
		largest := cmp.Or(capacity.MaximumVolumeSize, capacity.Capacity)
		if largest == nil || largest.Value() < key.size || capacity.NodeTopology == nil {
			continue
		}
		p.room += max(1, cmp.Or(capacity.Capacity, largest).Value()/key.size)
		for _, n := range b.nodesOfCapacity(capacity) {
			p.provisionable.Set(n.Slot)
		}
	}
	p.provisionable.Or(b.snapshot.SelectBy("planned", func(n *state.Node) bool { return n.Planned }))
	p.provisionable.And(p.inTopology)
	return p
}

func (b *binder) nodesOfCapacity(capacity *storagev1.CSIStorageCapacity) []*state.NodeInfo {
	selector := state.ParseSelector(capacity.NodeTopology)
	term := corev1.NodeSelectorTerm{MatchExpressions: state.AsRequirements(capacity.NodeTopology.MatchLabels)}
	return state.Where(candidateNodes(b.snapshot, term), func(n *state.NodeInfo) bool { return selector.Matches(labels.Set(n.Object.Labels)) })
}

// allowedTopologies is nil for a class that allows every node.
func allowedTopologies(class *storagev1.StorageClass) *corev1.NodeSelector {
	if len(class.AllowedTopologies) == 0 {
		return nil
	}
	selector := &corev1.NodeSelector{}
	for _, topology := range class.AllowedTopologies {
		var term corev1.NodeSelectorTerm
		for _, r := range topology.MatchLabelExpressions {
			term.MatchExpressions = append(term.MatchExpressions, state.In(r.Key, r.Values...))
		}
		selector.NodeSelectorTerms = append(selector.NodeSelectorTerms, term)
	}
	return selector
}

// driverOn is nil unless the node's CSINode lists the driver.
func driverOn(node *storagev1.CSINode, driver string) *storagev1.CSINodeDriver {
	if node == nil {
		return nil
	}
	for i := range node.Spec.Drivers {
		if node.Spec.Drivers[i].Name == driver {
			return &node.Spec.Drivers[i]
		}
	}
	return nil
}

// topologyKeys lists the labels by which a volume that is made for a node is tied to nodes like it.
func (b *binder) topologyKeys(class *storagev1.StorageClass, n *state.NodeInfo) []string {
	if slices.Contains(nodeLocalProvisioners, class.Provisioner) {
		return []string{corev1.LabelHostname}
	}
	if driver := driverOn(b.storage.CSINode(n.Name), state.DriverOf(class)); driver != nil && len(driver.TopologyKeys) > 0 {
		return driver.TopologyKeys
	}
	var keys []string
	for _, topology := range class.AllowedTopologies {
		for _, r := range topology.MatchLabelExpressions {
			keys = append(keys, r.Key)
		}
	}
	return keys
}

// provisionedAffinity is the node affinity of a volume that is made for a node, or nil.
func (b *binder) provisionedAffinity(class *storagev1.StorageClass, n *state.NodeInfo) *corev1.NodeSelector {
	var topology []state.Requirement
	for _, key := range b.topologyKeys(class, n) {
		if value, present := n.Object.Labels[key]; present {
			topology = append(topology, state.In(key, value))
		}
	}
	if topology == nil {
		return nil
	}
	return new(state.AllOf(topology...))
}
