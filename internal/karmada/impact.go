package karmada

import (
	"maps"
	"reflect"
	"slices"

	"github.com/duke-git/lancet/v2/slice"

	"berth/internal/i18n"
	"berth/internal/problem"
)

// An Impact is what an edit of a propagation policy does to the members.
type Impact struct {
	// The members that the policy can place on only after the edit.
	Gained []string `json:"gained" validate:"required"`
	// The members that it can no longer place on.
	Lost []string `json:"lost" validate:"required"`
	Kept []string `json:"kept" validate:"required"`
	// What Karmada would delete from members, up to the limit.
	Deleted      []Deletion `json:"deleted" validate:"required"`
	DeletedCount int        `json:"deletedCount" validate:"required"`
	// What bears on the outcome and was not evaluated.
	Unchecked []i18n.Text `json:"unchecked" validate:"required"`
	// Whether writing the change needs confirm=true.
	NeedsConfirmation bool `json:"needsConfirmation" validate:"required"`

	Warnings []problem.Warning `json:"-"`
} // @name PolicyImpact

// A Deletion is one template's copy leaving one member.
type Deletion struct {
	Object
	Member string `json:"member" validate:"required"`
	// The replicas that it runs there now.
	Replicas int `json:"replicas" validate:"required"`
	// It hangs on how the scheduler breaks a tie.
	Maybe bool `json:"maybe" validate:"required"`
	// The policy preserves it: the copy stays, and Karmada stops managing it.
	Preserved bool `json:"preserved" validate:"required"`
} // @name Deletion

// A change is an edit of a policy, against the members and bindings as they are.
type change struct {
	before, after *Policy
	clusters      []*Cluster
	bindings      []*Binding
}

func (c change) impact() *Impact {
	placement := &c.after.Spec.Placement
	before, after := c.before.Spec.Placement.members(c.clusters), placement.members(c.clusters)
	impact := &Impact{Gained: slice.Difference(after, before), Lost: slice.Difference(before, after), Kept: slice.Intersection(after, before)}
	if !reflect.DeepEqual(c.before.Spec.Placement, *placement) {
		impact.Deleted = c.deletions()
	}
	impact.DeletedCount = len(impact.Deleted)
	impact.NeedsConfirmation = len(impact.Lost) > 0 || len(impact.Deleted) > 0

	if len(after) == 0 {
		impact.Warnings = append(impact.Warnings, problem.Warn(problem.NoMemberFits, "No member fits this policy, so it can place nothing."))
	}
	if c.after.Spec.ActivationPreference == "Lazy" {
		impact.Warnings = append(impact.Warnings, problem.Warn(problem.LazyPolicy, "This policy is lazy: an edit reaches each template only when that template next changes."))
	}
	if placement.ReplicaScheduling.byRoom() {
		impact.Unchecked = append(impact.Unchecked, i18n.T("the free room of members, by which this policy divides replicas"))
	}
	if len(placement.SpreadConstraints) > 0 || placement.WorkloadAffinity != nil {
		impact.Unchecked = append(impact.Unchecked, i18n.T("the policy's spread constraints and workload affinity"))
	}
	return impact
}

// deletions goes over every binding, because a dependency leaves with the last binding that requires it.
func (c change) deletions() (deleted []Deletion) {
	fates := map[string]map[string]fate{}
	for _, b := range c.bindings {
		if c.after.places(b) {
			fates[b.Namespace+"/"+b.Name] = c.fates(b)
		}
	}
	for _, b := range c.bindings {
		for _, target := range b.Targets() {
			best := goes
			if Lists(b.Spec.Clusters, target.Name) {
				best = fates[b.Namespace+"/"+b.Name][target.Name]
			}
			for _, parent := range b.Spec.RequiredBy {
				if Lists(parent.Clusters, target.Name) {
					best = min(best, fates[parent.Namespace+"/"+parent.Name][target.Name])
				}
			}
			if best != stays {
				deleted = append(deleted, Deletion{
					Object: b.Template(), Member: target.Name, Replicas: target.Replicas, Maybe: best == tied, Preserved: b.Spec.PreserveResourcesOnDeletion,
				})
			}
		}
	}
	return deleted
}

func (c change) fates(b *Binding) map[string]fate {
	before, after := &c.before.Spec.Placement, &c.after.Spec.Placement
	candidates := after.candidates(b, c.clusters)
	names, weights := namesOf(candidates), after.ReplicaScheduling.weights(candidates)
	// The scheduler breaks the same tie the same way.
	sameWeights := maps.Equal(weights, before.ReplicaScheduling.weights(before.candidates(b, c.clusters)))
	fates := map[string]fate{}
	for _, target := range b.Spec.Clusters {
		if !slices.Contains(names, target.Name) {
			fates[target.Name] = goes
		} else if weights != nil && b.Spec.Replicas > 0 {
			if outcome := share(weights, target.Name, b.Spec.Replicas); outcome == goes || !sameWeights {
				fates[target.Name] = outcome
			}
		}
	}
	return fates
}
