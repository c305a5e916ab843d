package plugins

import (
	"context"

	"berth/internal/i18n"
	"berth/internal/scheduling/state"
)

// NodeNameMismatch is the cause where the pod names another node.
type NodeNameMismatch struct{}

// nodeName is the one node that a pod names, or empty.
type nodeName string

func newNodeName(_ context.Context, c *cycleState) filter { return nodeName(c.pod.Node) }

func (f nodeName) passes(n *state.NodeInfo) bool { return f == "" || string(f) == n.Name }

func (nodeName) reasonKey(*state.NodeInfo) string { return "" }

func (f nodeName) reason(*state.NodeInfo) Reason {
	return Reason{Message: i18n.T("nodeName binds the pod to %s", string(f)), Cause: NodeNameMismatch{}}
}
