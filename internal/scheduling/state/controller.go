package state

import "berth/internal/kinds"

// A Controller is what pods do not say of the object that makes them.
type Controller struct {
	// Version is that of its kind, and Owner its own controller, if it has one.
	Version string
	Owner   kinds.Owner
	// Known is true if Berth knows that it makes a deleted pod again, and how.
	Known bool
	// Scale is the pods that it wants.
	Scale int
	// NodeName is the node that its template names.
	NodeName string
	// Ordered makes no pod until all with a lower ordinal, from FirstOrdinal on, are ready.
	Ordered      bool
	FirstOrdinal int
	// Rolling is true while it has pods to update.
	Rolling bool
	// Updated, if set, is the pod that a StatefulSet makes in place of those that it has yet to update.
	Updated *Unmade
	// Retries, if set, is how many more pods a Job may lose before it fails.
	Retries *int
}

// ControllerRef names the object that decides whether, and how, such a pod is made again. It is zero for a bare pod.
func (c *PodClass) ControllerRef() Ref {
	owner := c.Owner
	if parent, found := owner.Parent(c.Labels); found && owner.Kind != "Job" {
		owner = parent
	}
	if owner.Kind == "" {
		return Ref{}
	}
	return Ref{owner.Group, owner.Kind, c.Namespace, owner.Name}
}

// ControllerOf is nil for a bare pod, and where the object has not been read.
func (s *Snapshot) ControllerOf(class *PodClass) *Controller {
	if s.Objects.Controller == nil || class.Owner.Kind == "" {
		return nil
	}
	return s.Objects.Controller(class)
}

// StaysOnNode is true of a DaemonSet's pod and of a static one. A drain leaves it, and nothing makes it again elsewhere.
func (c *PodClass) StaysOnNode() bool { return c.Owner.Kind == "DaemonSet" || c.Owner.Kind == "Node" }
