package check

import (
	"context"
	"slices"
	"strings"

	"berth/internal/findings"
	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/manifest"
	"berth/internal/patch"
	"berth/internal/preview"
	"berth/internal/problem"
)

// blame gives a finding the line that brings it, and says so where that is another object's.
func (b *baseline) blame(ctx context.Context, f *findings.Finding) {
	ref := refOfFinding(f)
	own, at := b.byRef[ref], manifest.Position{}
	switch named := b.namedBy(f); {
	case named != nil && (!b.after.Changed[ref] || slices.Contains(theirOwn, f.Code)):
		at = named.At(specFields[named.Kind]...)
	case b.after.Changed[ref] || f.Existing:
		at = own.locate(f)
		f.Msg = i18n.AndThen(f.Msg, contestWords[b.after.ContestOf(own.After, f.Template)])
	case !b.bySupport(f):
		rival := b.byRef[b.after.Rival(ctx, b.workloads[ref].Read(ctx))]
		if rival == nil {
			break
		}
		at = rival.entry.At("spec", "replicas")
		f.Msg = i18n.AndThen(f.Msg, i18n.T("That is once %s %s has its pods, where they are likely to land.", rival.After.Kind.Kind, rival.After.Name()))
	default:
		if cause := b.likelySupport(f); cause != nil {
			at = cause.At(specFields[cause.Kind]...)
		} else if own != nil {
			at = own.locate(f)
		}
	}
	f.File, f.Line, f.Source = at.File, at.Line, at.Source
}

var contestWords = map[preview.Contest]i18n.Text{
	preview.CrowdedOut: i18n.T("By itself it would fit: the other workloads of the manifests take the room."),
	preview.Raced:      i18n.T("It fits if its pods are scheduled before those of the other workloads of the manifests."),
}

// theirOwn are the codes that are mended in the budget or the autoscaler, whichever object has changed.
var theirOwn = []problem.Code{problem.BudgetBlocksDrain, problem.BudgetsOverlap, problem.ScaleOutBlocked}

// specFields lead to what matters in an object that is no workload.
var specFields = map[string][]any{
	"HorizontalPodAutoscaler": {"spec", "maxReplicas"}, "PodDisruptionBudget": {"spec"}, "ResourceQuota": {"spec", "hard"}, "LimitRange": {"spec", "limits"}, "NodePool": {"spec"},
}

// namedBy finds the object of the manifests that a finding's message names, by its kind and then its name.
func (b *baseline) namedBy(f *findings.Finding) *entry {
	words := strings.FieldsFunc(f.Msg.String(), func(r rune) bool { return strings.ContainsRune(" ,;:()\"", r) })
	for i, word := range words {
		for _, e := range b.byNamespace[f.Namespace] {
			if strings.TrimSuffix(word, ".") == e.ref.Name && slices.ContainsFunc(words[:i], func(before string) bool { return strings.HasPrefix(before, e.Kind) }) {
				return e
			}
		}
	}
	return nil
}

// supportKinds are those that can bring a code, the likeliest first.
var supportKinds = map[problem.Code][]string{
	problem.BudgetBlocksDrain:       {"PodDisruptionBudget", "HorizontalPodAutoscaler"},
	problem.BudgetsOverlap:          {"PodDisruptionBudget"},
	problem.ExceedsDisruptionBudget: {"PodDisruptionBudget"},
	problem.ScaleOutBlocked:         {"ResourceQuota", "NodePool", "LimitRange", "HorizontalPodAutoscaler"},
	"":                              {"ResourceQuota", "LimitRange", "NodePool", "PriorityClass", "RuntimeClass", "StorageClass"},
}

func (b *baseline) likelySupport(f *findings.Finding) *entry {
	candidates := slices.Concat(b.byNamespace[f.Namespace], b.byNamespace[""])
	for _, kind := range slices.Concat(supportKinds[f.Code], supportKinds[""]) {
		if at := slices.IndexFunc(candidates, func(e *entry) bool { return e.Kind == kind }); at >= 0 {
			return candidates[at]
		}
	}
	if len(candidates) > 0 && b.byRef[refOfFinding(f)] == nil {
		return candidates[0]
	}
	return nil
}

// locate gives the line of the field that the best fix changes, or else of the one that the code is about.
func (c *change) locate(f *findings.Finding) manifest.Position {
	template := c.After.Template(f.Template)
	if template == nil && len(c.After.Templates) > 0 {
		template = c.After.Templates[0]
	}
	switch {
	case template == nil || c.entry.content == nil:
		return c.entry.At("spec", "minReplicas")
	case f.Code == problem.NotAllReplicasFit && (c.Before == nil || c.Before.Replicas() < c.After.Replicas()) && c.entry.has("spec", "replicas"):
		return c.entry.At("spec", "replicas")
	case len(f.Fixes) > 0 && len(f.Fixes[0].Edits) > 0:
		return c.entry.At(patch.PathOf(c.After, template.Name, f.Fixes[0].Edits[0])...)
	}
	return c.entry.At(template.Path...)
}

// has reports whether the manifest itself has a field, which its merged content may have from the live object.
func (e *entry) has(path ...any) bool { return kinds.Path(path).Get(e.Content()) != nil }
