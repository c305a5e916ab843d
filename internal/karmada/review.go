package karmada

import (
	"context"
	"reflect"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth/internal/i18n"
	"berth/internal/problem"
)

// Review judges an edit of a policy, given as the object before and after, and lists at most limit deletions and templates.
// It refuses a name that the edit brings in and no member has: Karmada accepts one, and deletes the workload.
func (c Client) Review(ctx context.Context, before, after map[string]any, limit int) (impact *Impact, err error) {
	var edit change
	if edit.before, err = View[Policy](&unstructured.Unstructured{Object: before}); err != nil {
		return nil, err
	}
	if edit.after, err = View[Policy](&unstructured.Unstructured{Object: after}); err != nil {
		return nil, err
	}
	if edit.clusters, err = c.Clusters(ctx); hidden(err) {
		return edit.unevaluated(&Impact{}, apierrors.IsForbidden(err), i18n.T("the members, which you may not list or this cluster does not have")), nil
	} else if err != nil {
		return nil, err
	}
	if err := edit.checkNames(); err != nil {
		return nil, err
	}
	edit.bindings, err = c.Bindings(ctx, edit.after.Namespace)
	if err != nil && !hidden(err) {
		return nil, err
	}
	impact = edit.impact()
	impact.Deleted = impact.Deleted[:min(len(impact.Deleted), limit)]
	impact.Replicas = impact.Replicas[:min(len(impact.Replicas), limit)]
	if apierrors.IsForbidden(err) {
		return edit.unevaluated(impact, true, i18n.T("what is placed on the members, because you may not list bindings")), nil
	}
	return impact, nil
}

func hidden(err error) bool { return apierrors.IsForbidden(err) || apierrors.IsNotFound(err) }

func (c change) checkNames() error {
	had := c.before.Spec.Placement.names()
	for _, name := range c.after.Spec.Placement.names() {
		if !slices.Contains(had, name) && Find(c.clusters, name) == nil {
			return problem.InFields(problem.Invalid, []problem.Field{{Field: "cluster", Msg: NoSuchMember(c.clusters, name)}})
		}
	}
	return nil
}

// unevaluated completes an impact that could not be worked out: only an edit that can take nothing away passes.
// Where replicas are divided, even a member gained can take the last one from another.
func (c change) unevaluated(impact *Impact, inUse bool, unchecked i18n.Text) *Impact {
	before, after := c.before.Spec.Placement, c.after.Spec.Placement
	harmless := reflect.DeepEqual(before, after) || widens(before, after) && (!inUse || !after.ReplicaScheduling.divides())
	impact.NeedsConfirmation = impact.NeedsConfirmation || !harmless
	impact.Unchecked = append(impact.Unchecked, unchecked)
	impact.Warnings = append(impact.Warnings, problem.Warn(problem.PlacementUnknown, "Berth cannot see all that this policy places, so it cannot say what an edit deletes."))
	return impact
}

// widens reports whether whatever fitted before still does, whichever members there are.
func widens(before, after Placement) bool {
	if !within(before.ClusterTolerations, after.ClusterTolerations) || !reflect.DeepEqual(before.ReplicaScheduling, after.ReplicaScheduling) {
		return false
	}
	return slices.EqualFunc(before.groups(""), after.groups(""), func(was, is AffinityGroup) bool {
		names := len(is.ClusterNames) == 0 || len(was.ClusterNames) > 0 && within(was.ClusterNames, is.ClusterNames)
		labels := is.LabelSelector == nil || reflect.DeepEqual(was.LabelSelector, is.LabelSelector)
		return names && labels && within(is.Exclude, was.Exclude) && within(is.FieldSelector.MatchExpressions, was.FieldSelector.MatchExpressions)
	})
}

func within[T any](part, whole []T) bool {
	return !slices.ContainsFunc(part, func(item T) bool {
		return !slices.ContainsFunc(whole, func(other T) bool { return reflect.DeepEqual(item, other) })
	})
}

// Refusal is the answer to a write of the edit that is not confirmed, or nil if it needs no confirmation.
func (i *Impact) Refusal() error {
	var refusal *problem.Error
	switch {
	case !i.NeedsConfirmation:
		return nil
	case len(i.Lost) > 0:
		refusal = problem.New(problem.NeedsConfirmation,
			"this takes %s away from the policy, and Karmada would delete %d copies of its templates", strings.Join(i.Lost, ", "), i.DeletedCount)
	case i.DeletedCount > 0:
		refusal = problem.New(problem.NeedsConfirmation, "Karmada would delete %d copies of this policy's templates from members", i.DeletedCount)
	default:
		refusal = problem.New(problem.NeedsConfirmation, "this may take a member away from the policy, and Berth cannot see what that would delete")
	}
	refusal.Data = i
	return refusal
}
