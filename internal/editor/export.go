package editor

import (
	"context"
	"slices"
	"strings"

	"github.com/duke-git/lancet/v2/slice"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth/internal/export"
	"berth/internal/k8s"
	"berth/internal/kinds"
	"berth/internal/managers"
	"berth/internal/patch"
	"berth/internal/preview"
	"berth/internal/problem"
	"berth/internal/scheduling/simulate"
)

// This file holds what can be made of an object with no right but to read it.

// Try works out the edits without asking the cluster.
func (v *View) Try(edits []patch.Edit, basis string) (*Result, error) {
	plan, err := applyOnBasis(basis, v.Object(), edits)
	if err != nil {
		return nil, err
	}
	return newResult(plan, plan.After, nil)
}

// Exportable words the edits as a patch, if they change anything. It refuses what a write would refuse, except that
// it needs neither the right to write nor confirmation: what the write would destroy is in the warnings.
func (v *View) Exportable(ctx context.Context, edits []patch.Edit, basis string, options export.Options) (*Result, *export.Patch, error) {
	ref := v.subject.ref
	target := Target{Cluster: v.subject.cluster.Name(), Group: ref.Group, Version: ref.Version, Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name}
	result, err := v.editor.Edit(ctx, v.subject.caller, target, edits, Options{DryRun: true, NoForecast: true, Basis: basis})
	if k8s.LacksRight(err) {
		result, err = v.Try(edits, basis)
	}
	if err != nil || !result.Changed {
		return result, nil, err
	}
	if v.subject.cluster.Reduced() && slices.ContainsFunc(result.Plan.Changes, func(c patch.Change) bool { return c.Field == kinds.Steps }) {
		return nil, nil, problem.New(problem.Unsupported, "a snapshot holds only part of each canary step, and a patch would replace them all; export this change from the cluster")
	}
	if err := v.addDisruptionWarnings(ctx, target, edits, result); err != nil {
		return nil, nil, err
	}
	object := export.Object{
		Cluster: target.Cluster, Application: result.ManagedBy().Application(), Kind: ref.GroupVersionKind(), Namespace: ref.Namespace, Name: ref.Name,
	}
	warnings := slices.Clone(result.Warnings)
	if options.Format != export.Kubectl && object.Application != "" {
		// It says to make the change in Git, which is where these files go.
		warnings = slices.DeleteFunc(warnings, func(w problem.Warning) bool { return w.Code == problem.ManagedElsewhere })
	}
	options.FieldManager = k8s.FieldManager
	worded, err := options.Patch(object, result.Plan, warnings)
	return result, worded, err
}

// addDisruptionWarnings adds the preview's warnings for a kind whose edits can destroy something. It names the pods that the caller may see.
func (v *View) addDisruptionWarnings(ctx context.Context, target Target, edits []patch.Edit, result *Result) error {
	if kind := result.Plan.Before.Kind; kind.Class == kinds.Workload && !simulate.PinsPods(kind) {
		return nil
	}
	previewed, err := v.editor.Preview(ctx, v.subject.caller, target, edits, PreviewOptions{Basis: patch.Basis(result.Plan.Before), Quick: true, Limit: preview.DefaultLimit})
	if err != nil {
		return err
	}
	for _, warning := range previewed.Warnings {
		if !slices.ContainsFunc(result.Warnings, func(w problem.Warning) bool { return w.Msg.Equal(warning.Msg) }) {
			result.Warnings = append(result.Warnings, warning)
		}
	}
	unknown := slices.ContainsFunc(previewed.Warnings, func(w problem.Warning) bool { return w.Code == problem.PlacementUnknown })
	if pods := slice.Map(previewed.Evicted, func(_ int, e preview.Eviction) string { return e.Namespace + "/" + e.Name }); len(pods) > 0 {
		result.Warnings = append(result.Warnings, problem.Warn(problem.PodsEvicted, "The pods deleted include %s.", strings.Join(pods, ", ")))
	} else if previewed.NeedsConfirmation && previewed.EvictedCount == 0 && unknown {
		result.Warnings = append(result.Warnings, problem.Warn(problem.PodsEvicted, "This can delete running pods at once, and you may not see which."))
	}
	return nil
}

// ManagedBy is what else manages the object, or nil.
func (r *Result) ManagedBy() *managers.Manager {
	return managers.Of(&unstructured.Unstructured{Object: r.Plan.Before.Content})
}
