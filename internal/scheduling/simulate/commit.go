package simulate

import (
	"berth/internal/scheduling/state"
)

// commit writes the end of a run into a snapshot. A pod that replaces another takes its name, and the
// names of other new pods begin with the prefix. Those of the template that was rolled out, if any, get its class.
func commit(pods []*pod, into *state.Snapshot, prefix string, updated *state.PodClass) {
	for _, p := range pods {
		if p.stored != nil && p.phase == gone {
			into.RemovePod(p.Namespace, p.Name)
		}
		for _, binding := range p.bindings {
			into.SetBinding(binding)
		}
	}
	for _, p := range pods {
		if p.phase == gone || p.stored == nil && p.node == nil {
			continue
		}
		final := *p.Pod
		if final.Name = prefix + p.Name; p.origin != nil {
			final.Name = p.origin.Name
		}
		if p.updated && p.stored == nil && updated != nil {
			final.PodClass = updated
		}
		final.Ready, final.Mounted = p.phase == ready, p.Mounted || p.phase == ready
		into.SetPod(&final)
	}
}
