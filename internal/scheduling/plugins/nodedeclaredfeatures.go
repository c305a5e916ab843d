package plugins

import (
	"context"
	"slices"
	"strings"

	"berth/internal/i18n"
	"berth/internal/scheduling/state"
)

// nodeDeclaredFeatures wants the node to declare each feature that the pod's spec relies on.
type nodeDeclaredFeatures struct{ needed []string }

func newNodeDeclaredFeatures(_ context.Context, c *cycleState) filter {
	if len(c.pod.Features) == 0 || !declaresFeatures(c.snapshot) {
		return nil
	}
	return nodeDeclaredFeatures{c.pod.Features}
}

// declaresFeatures is false on a cluster whose scheduler may not have this filter.
func declaresFeatures(snapshot *state.Snapshot) bool {
	return !snapshot.SelectBy(NodeDeclaredFeatures, func(n *state.Node) bool { return len(n.Object.Status.DeclaredFeatures) > 0 }).Empty()
}

func (f nodeDeclaredFeatures) passes(n *state.NodeInfo) bool { return f.reasonKey(n) == "" }

func (f nodeDeclaredFeatures) full(n *state.NodeInfo) bool { return !f.passes(n) }

func (f nodeDeclaredFeatures) reasonKey(n *state.NodeInfo) string {
	var lacking []string
	for _, name := range f.needed {
		if !slices.Contains(n.Object.Status.DeclaredFeatures, name) {
			lacking = append(lacking, name)
		}
	}
	return strings.Join(lacking, ", ")
}

func (f nodeDeclaredFeatures) reason(n *state.NodeInfo) Reason {
	return Reason{Message: i18n.T("the pod needs %s, which the node's kubelet does not declare", i18n.Public(f.reasonKey(n)))}
}
