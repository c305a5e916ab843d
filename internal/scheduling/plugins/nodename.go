package plugins

import (
	"context"

	"berth/internal/i18n"
	"berth/internal/scheduling/state"
)

// NodeNameMismatch is the cause where the pod names another node.
type NodeNameMismatch struct{}

// nodeName wants the one node that a pod names.
type nodeName struct {
	passingNodes
	name string
}

func newNodeName(_ context.Context, c *cycleState) filter {
	if c.pod.Node == "" {
		return nil
	}
	named := c.snapshot.NodeSet()
	if n := c.snapshot.NodeOf(c.pod); n != nil {
		named.Set(n.Slot)
	}
	return nodeName{passingNodes{named}, c.pod.Node}
}

func (nodeName) reasonKey(*state.NodeInfo) string { return "" }

func (f nodeName) reason(*state.NodeInfo) Reason {
	return Reason{Message: i18n.T("nodeName binds the pod to %s", f.name), Cause: NodeNameMismatch{}}
}
