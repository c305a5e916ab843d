package preview

import (
	"context"
	"slices"

	"github.com/duke-git/lancet/v2/slice"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/patch"
	"berth/internal/problem"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
	"berth/internal/source"
)

func (q *Question) ofNode(ctx context.Context, src source.Source) (*Result, error) {
	dryRun, err := q.dryRun()
	if err != nil {
		return nil, err
	}
	result := &Result{}
	if len(patch.Diff(dryRun.Before, dryRun.Stored)) == 0 {
		return result, nil
	}
	if !dryRun.Skipped.IsZero() {
		result.Warnings = append(result.Warnings, problem.Warning{Code: problem.DryRunSkipped, Msg: dryRun.Skipped})
	}
	f := NewForecast(ctx, src)
	f.limit, f.single = q.Limit, true
	verdict, impact := f.addNode(ctx, Change{Before: dryRun.Before, After: dryRun.Stored})
	result.Impact, result.Loss, result.Warnings = impact, verdict.Loss, append(result.Warnings, verdict.Warnings...)
	if verdict.Unknown == nil {
		result.Summary = i18n.Sentence(impact.describe())
	}
	return result, ctx.Err()
}

func (f *Forecast) addNode(ctx context.Context, change Change) (verdict Verdict, impact Impact) {
	update, err := ReadNodeChange(change.Before, change.After)
	if err == nil {
		if pool := state.PoolOf(update.Before, f.source.DeclaredPools()); pool != "" {
			verdict.Warnings = append(verdict.Warnings, problem.Warn(problem.ManagedElsewhere,
				"This node comes from pool %s. When it is replaced, the new node will not have this edit; change the pool to make it last.", pool))
		}
		impact, err = f.updateNode(ctx, update, &verdict)
	}
	if verdict.Unknown = err; err != nil {
		verdict.Warnings, verdict.Loss.MayEvict = append(verdict.Warnings, placementUnknown(err)), true
	}
	return verdict, impact
}

// nodeFacts is what the changes of all nodes are judged by.
type nodeFacts struct {
	*ClusterFacts
	templates []simulate.Template
	// complete is set if the source holds every pod and workload.
	complete bool
	err      error
}

func (f *Forecast) gatherNodeFacts(ctx context.Context) *nodeFacts {
	known := &nodeFacts{}
	if _, known.err = f.snapshotFor(""); known.err == nil {
		known.templates, known.complete, known.err = f.source.Templates(ctx, true)
		known.ClusterFacts = GatherClusterFacts(ctx, f.source, f.snapshot)
		known.complete = known.complete && !known.Objects.SomePods
	}
	return known
}

func (f *Forecast) updateNode(ctx context.Context, update *simulate.NodeUpdate, verdict *Verdict) (Impact, error) {
	if f.nodes == nil {
		f.nodes = f.gatherNodeFacts(ctx)
	}
	known := f.nodes
	if known.err != nil {
		return Impact{}, known.err
	}
	if n := f.planned.NodeInfo(update.After.Name); n != nil {
		known.ReadFor(ctx, n.Pods)
	}
	update.Templates = known.templates
	whole, err := update.Impact(ctx, f.planned.With(known.Objects))
	if err != nil {
		return Impact{}, err
	}
	if !f.single {
		f.keep(&whole, update.After.Name)
	}
	mayList := reviewNames(ctx, f.source, &whole)
	impact := Disclose(whole, f.limit, mayList)
	verdict.Warnings = append(verdict.Warnings, impact.warnings(outages(whole.Disrupted, mayList))...)
	verdict.Displaced, verdict.Loss = displaced(f.snapshot, whole.Evicted), Loss{
		Evicted: whole.Evicted, Preempted: whole.Preempted, Disrupted: whole.Disrupted, Stranded: len(whole.Stranded),
		MayEvict: !known.complete || !f.source.MayList(ctx, source.Pods.GroupResource(), ""),
	}
	if !known.complete {
		verdict.Warnings = append(verdict.Warnings, problem.Warn(problem.PlacementUnknown,
			"Berth cannot list all pods and workloads, so more may be evicted or stranded than is shown."))
	}
	return impact, nil
}

// keep makes a node's change part of the plan. Of the pods that it evicts, those that the plan has moved there bear on
// the outcome, and have been told of with the node that they run on now.
func (f *Forecast) keep(impact *simulate.Impact, node string) {
	f.planned = impact.After
	impact.Evicted = slice.FilterMap(impact.Evicted, func(_ int, e simulate.Eviction) (simulate.Eviction, bool) {
		e.Pod = f.snapshot.Pod(e.Pod.Namespace, e.Pod.Name)
		return e, e.Pod != nil && e.Pod.Node == node
	})
}

// reviewNames asks at once about every kind and namespace in an impact, and gives the test of what may be named.
func reviewNames(ctx context.Context, src source.Source, impact *simulate.Impact) func(state.Ref) bool {
	refs := slices.Concat(impact.Stranded, impact.BlockedDaemonSets)
	for _, eviction := range impact.Evicted {
		refs = append(refs, state.Ref{Kind: "Pod", Namespace: eviction.Pod.Namespace})
	}
	for _, victim := range impact.Preempted {
		refs = append(refs, state.Ref{Kind: "Pod", Namespace: victim.Namespace})
	}
	for _, disruption := range impact.Disrupted {
		refs = append(refs, disruption.Ref)
	}
	return source.ReviewNames(ctx, src, refs)
}

// ReadNodeChange reads two states of a node.
func ReadNodeChange(before, after *kinds.Object) (*simulate.NodeUpdate, error) {
	change := &simulate.NodeUpdate{Before: &corev1.Node{}, After: &corev1.Node{}}
	for node, object := range map[*corev1.Node]*kinds.Object{change.Before: before, change.After: after} {
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Content, node); err != nil {
			return nil, problem.From(err)
		}
	}
	return change, nil
}
