package simulate

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/scheduling/state"
)

// Removals takes sets of nodes out of one cluster, each set on its own. It is safe for concurrent use.
type Removals struct {
	snapshot   *state.Snapshot
	added      []string
	budgets    map[*state.PodClass][]*state.BudgetStatus
	quotasUsed map[string][]quotaUse
	// expiring is the pods that tolerate their dead node for a few minutes more.
	expiring []*state.Pod
	// overdrawn is true if a quota has no room for all the DaemonSets' pods on the added nodes.
	overdrawn bool
}

// defaultTolerationSeconds is how long admission lets a pod stay on a node that is down.
const defaultTolerationSeconds = 300

// NewRemovals takes the budgets that a drain may meet. added names the snapshot's nodes that have only just come.
func NewRemovals(snapshot *state.Snapshot, budgets []state.DisruptionBudget, added []string) *Removals {
	r := &Removals{snapshot: snapshot, added: added, budgets: map[*state.PodClass][]*state.BudgetStatus{}, quotasUsed: countQuotas(snapshot)}
	for i := range budgets {
		status := snapshot.StatusOf(&budgets[i])
		for members := range status.Selected(snapshot) {
			r.budgets[members.Class] = append(r.budgets[members.Class], &status)
		}
	}
	for _, name := range added {
		for _, p := range snapshot.NodeInfo(name).Pods {
			r.overdrawn = r.overdrawn || isOverdrawnBy(r.quotasUsed[p.Namespace], p.PodClass)
		}
	}
	for _, n := range state.Where(snapshot.Nodes(), snapshot.DownNodes().Has) {
		for _, p := range n.Pods {
			if !p.Terminating && isReplaced(p.PodClass) && evictsAfter(p.Spec.Tolerations, n.Object.Spec.Taints) <= defaultTolerationSeconds {
				r.expiring = append(r.expiring, p)
			}
		}
	}
	return r
}

// Lose deletes nodes, and with them their pods. A pool adds only nodes that match elsewhere, if that is set.
func (r *Removals) Lose(ctx context.Context, nodes []*state.NodeInfo, elsewhere *corev1.NodeSelector) (Disruptions, error) {
	d := r.begin(nodes)
	d.before, d.snapshot.Objects.Outage = r.snapshot, &state.Outage{Before: r.snapshot, Elsewhere: elsewhere}
	for _, n := range nodes {
		d.snapshot.RemoveNode(n.Name)
	}
	d.expiring = slices.DeleteFunc(d.expiring, func(p *state.Pod) bool { return d.snapshot.NodeOf(p) == nil }) // they go with their node
	return r.finish(ctx, d)
}

// Drain cordons nodes, and then evicts the pods of each in turn.
func (r *Removals) Drain(ctx context.Context, nodes []*state.NodeInfo) (Disruptions, error) {
	d := r.begin(nodes)
	d.pods, d.budgets = slices.DeleteFunc(d.pods, (*state.Pod).StaysOnNode), r.budgets
	for _, n := range nodes {
		d.drained = append(d.drained, n.Name)
		d.snapshot.SetNode(cordoned(n.Node))
	}
	return r.finish(ctx, d)
}

func (r *Removals) begin(nodes []*state.NodeInfo) *displacement {
	d := &displacement{snapshot: r.snapshot.Fork(), whole: r.snapshot, quotasUsed: r.quotasUsed, overdrawn: r.overdrawn}
	for _, n := range nodes {
		d.pods = append(d.pods, n.Pods...)
	}
	d.expiring = r.expiringWith(d.pods)
	return d
}

// expiringWith gives the expiring pods that share a workload or a budget with these. The rest would go whatever is asked.
// One on a node that is to be drained may go while the drain still waits at an earlier node.
func (r *Removals) expiringWith(pods []*state.Pod) []*state.Pod {
	if len(r.expiring) == 0 {
		return nil
	}
	workloads, budgets := map[state.Ref]bool{}, map[*state.BudgetStatus]bool{}
	for _, p := range pods {
		workloads[p.Workload()] = true
		for _, b := range r.budgets[p.PodClass] {
			budgets[b] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(r.expiring), func(p *state.Pod) bool {
		return !workloads[p.Workload()] && !slices.ContainsFunc(r.budgets[p.PodClass], func(b *state.BudgetStatus) bool { return budgets[b] })
	})
}

func (r *Removals) finish(ctx context.Context, d *displacement) (Disruptions, error) {
	for _, name := range r.added {
		d.added = append(d.added, d.snapshot.NodeInfo(name))
	}
	d.simulate(ctx)
	return d.Disruptions, ctx.Err()
}

// cordoned has the taint too, which the node lifecycle controller adds at once.
func cordoned(node *state.Node) *state.Node {
	changed, object := *node, *node.Object
	taint := corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}
	if object.Spec.Unschedulable = true; !slices.ContainsFunc(object.Spec.Taints, func(other corev1.Taint) bool { return other.MatchTaint(&taint) }) {
		object.Spec.Taints = append(slices.Clip(object.Spec.Taints), taint)
	}
	changed.Object = &object
	return &changed
}
