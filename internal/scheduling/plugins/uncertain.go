package plugins

import (
	"slices"
	"strings"

	"berth/internal/i18n"
	"berth/internal/scheduling/state"
)

// Uncertain lists what decides where the pod goes and is not evaluated. Each reads after "It depends on".
func (f *Framework) Uncertain() []i18n.Text {
	var all []i18n.Text
	snapshot, pod := f.cycle.snapshot, f.cycle.pod
	spec := &pod.Spec
	if !pod.ByDefaultScheduler() {
		all = append(all, i18n.T("the scheduler %s, whose rules Berth does not know", spec.SchedulerName))
	}
	if len(spec.SchedulingGates) > 0 {
		all = append(all, i18n.T("whoever lifts the scheduling gates"))
	}
	if snapshot.Objects.SomePods {
		all = append(all, i18n.T("pods that Berth cannot list"))
	}
	if NeedsUnknownNamespaces(snapshot, pod) {
		all = append(all, i18n.T("the labels of namespaces, which Berth cannot list"))
	}
	return slices.Concat(all, f.uncertainVolumes(), f.Unevaluated())
}

// NeedsUnknownNamespaces reports whether a required term that bears on a pod selects namespaces by labels that are unknown.
func NeedsUnknownNamespaces(snapshot *state.Snapshot, pod *state.Pod) bool {
	return snapshot.Objects.NamespaceLabels == nil &&
		(slices.ContainsFunc(slices.Concat(pod.AntiAffinity, pod.Affinity), state.AffinityTerm.SelectsNamespacesByLabel) ||
			slices.ContainsFunc(snapshot.AntiAffinityAgainst(pod), func(other state.AntiAffinityTerm) bool { return other.Term.SelectsNamespacesByLabel() }))
}

// Unevaluated is the part of Uncertain that concerns pod groups, declared features and devices.
func (f *Framework) Unevaluated() []i18n.Text {
	var all []i18n.Text
	pod := f.cycle.pod
	if pod.Spec.SchedulingGroup != nil {
		all = append(all, i18n.T("the pod's schedulingGroup, whose pods may be placed together or not at all"))
	}
	if len(pod.Features) > 0 && !declaresFeatures(f.cycle.snapshot) {
		all = append(all, i18n.T("whether nodes support %s, since none declares its features", i18n.Public(strings.Join(pod.Features, ", "))))
	}
	if doubt := f.deviceDoubt(); !doubt.IsZero() {
		all = append(all, doubt)
	}
	return all
}

func (f *Framework) deviceDoubt() i18n.Text {
	snapshot, pod, devices := f.cycle.snapshot, f.cycle.pod, f.cycle.devices
	byClassName := slices.ContainsFunc(pod.Requests, func(want state.Resource) bool { return namesDeviceClass(want.Name) })
	switch {
	case byClassName && snapshot.OlderThan(extendedResourcesRelease):
		return i18n.T("whether the feature gate DRAExtendedResource is on")
	case devices != nil:
		for _, n := range f.Eligible() {
			devices.verdict(n)
		}
		return devices.doubt()
	case pod.Node != "" && len(pod.Spec.ResourceClaims) > 0:
		return i18n.T("who allocates the device claims, since the pod names its node and no scheduler sees it")
	case pod.Node != "":
		return i18n.Text{}
	case claimsDevices(snapshot, pod.PodClass):
		return i18n.T("devices and their claims, which Berth cannot read")
	case slices.ContainsFunc(pod.Requests, f.mayHaveUnknownClass):
		return i18n.T("DeviceClasses, which Berth cannot read and which may serve the pod's extended resources")
	}
	return i18n.Text{}
}

// mayHaveUnknownClass takes a resource that some node advertises for a device plugin's.
func (f *Framework) mayHaveUnknownClass(want state.Resource) bool {
	snapshot := f.cycle.snapshot
	return state.IsExtendedResource(want.Name) && deviceClasses(snapshot) == nil &&
		(namesDeviceClass(want.Name) || snapshot.HasRelease(extendedResourcesRelease)) &&
		snapshot.SelectBy(NodeResourcesFit+" "+string(want.Name), func(n *state.Node) bool { return n.Allocatable.Of(want.Name) > 0 }).Empty()
}
