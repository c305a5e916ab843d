package state

import "berth/internal/kinds"

// A Ref names a workload, or with no name, a kind in a namespace.
type Ref struct{ Group, Kind, Namespace, Name string }

// Owner gives the workload as the pods of its namespace know it.
func (r Ref) Owner() kinds.Owner { return kinds.Owner{Group: r.Group, Kind: r.Kind, Name: r.Name} }

// Workload names the workload that the pod belongs to, or the pod itself if it has none.
func (p *Pod) Workload() Ref {
	owners := p.owners()
	if owners == nil {
		return Ref{"", "Pod", p.Namespace, p.Name}
	}
	top := owners[len(owners)-1]
	return Ref{top.Group, top.Kind, p.Namespace, top.Name}
}

// CountReady counts the ready pods of a workload, or of the bare pod that a Ref names.
func (s *Snapshot) CountReady(workload Ref) (ready int) {
	var pods []*Pod
	if p := s.Pod(workload.Namespace, workload.Name); p != nil && p.Owner.Kind == "" && workload.Kind == "Pod" {
		pods = append(pods, p)
	}
	for members := range s.OwnedBy(workload.Namespace, workload.Owner()) {
		pods = append(pods, members.Pods...)
	}
	for _, p := range pods {
		if p.Ready && !p.Terminating {
			ready++
		}
	}
	return ready
}
