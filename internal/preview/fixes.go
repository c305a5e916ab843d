package preview

import (
	"context"
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"berth/internal/kinds"
	"berth/internal/patch"
	"berth/internal/scheduling/state"
)

type row = map[string]any

// edit selects its row by content, never by id, so that it can follow other edits in one request.
func edit(verb, section string, rule row) patch.Edit {
	return patch.Edit{Verb: verb, Section: section, Rule: rule}
}

// rowOf writes one of Kubernetes' own types as a row.
func rowOf[T any](value *T) row {
	content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(value) // fails only for types that JSON cannot hold
	return content
}

// tolerate gives the edits that tolerate all the taints, or none if one of them is a system taint.
func tolerate(taints []corev1.Taint) []patch.Edit {
	if slices.ContainsFunc(taints, func(taint corev1.Taint) bool { return state.IsSystemTaint(taint.Key) }) {
		return nil
	}
	var edits []patch.Edit
	for _, taint := range taints {
		toleration := corev1.Toleration{Key: taint.Key, Operator: corev1.TolerationOpEqual, Value: taint.Value, Effect: taint.Effect}
		if taint.Value == "" {
			toleration.Operator = corev1.TolerationOpExists
		}
		edits = append(edits, edit("add", "tolerations", rowOf(&toleration)))
	}
	return edits
}

// softenSpread turns the template's DoNotSchedule constraint over a key into a preference.
func softenSpread(template *corev1.PodSpec, key string) []patch.Edit {
	for _, written := range slices.Backward(template.TopologySpreadConstraints) {
		if written.TopologyKey == key && written.WhenUnsatisfiable == corev1.DoNotSchedule {
			written.WhenUnsatisfiable, written.MinDomains = corev1.ScheduleAnyway, nil
			return []patch.Edit{
				edit("delete", "topology_spread", row{"topologyKey": key, "whenUnsatisfiable": string(corev1.DoNotSchedule)}),
				edit("add", "topology_spread", rowOf(&written)),
			}
		}
	}
	return nil
}

// softenTerms turns the chosen required terms into preferred ones. It gives nothing if one of them is
// not the template's own.
func softenTerms(section string, written []corev1.PodAffinityTerm, terms []state.AffinityTerm, chosen []int) []patch.Edit {
	var edits []patch.Edit
	for _, i := range chosen {
		if i >= len(written) || written[i].TopologyKey != terms[i].TopologyKey {
			return nil
		}
		rule := rowOf(&written[i])
		rule["weight"] = int64(100)
		edits = append(edits, edit("update", section, rule))
	}
	return edits
}

// A fix is vetted on a copy of the object, and a template of many terms can be rejected for as many
// reasons. So beyond the first minFixes, fixes are offered only until the copies come to maxVettedBytes.
const (
	minFixes       = 10
	maxVettedBytes = 1 << 20
)

// vetFixes keeps the fixes that the object would take: a Pod or a started Job takes few.
func (r *Result) vetFixes(ctx context.Context, dryRun DryRun) {
	vet := func(object *kinds.Object, fix []patch.Edit) []patch.Edit {
		if len(fix) == 0 || ctx.Err() != nil {
			return nil
		}
		for i := range fix {
			if len(object.Templates) > 1 && fix[i].Section != "rollout" {
				fix[i].Template = r.Template
			}
		}
		if plan, err := patch.Apply(object, fix); err != nil || len(plan.Changes) == 0 {
			return nil
		}
		return fix
	}
	for side, object := range map[*Placement]*kinds.Object{r.Before: dryRun.Before, r.After: dryRun.Stored} {
		if side == nil {
			continue
		}
		limitFixes(side.Rejected, object)
		for i := range side.Rejected {
			side.Rejected[i].Fix = vet(object, side.Rejected[i].Fix)
		}
	}
	r.Remedies = slices.DeleteFunc(r.Remedies, func(remedy Remedy) bool { return vet(dryRun.Stored, remedy.Fix) == nil })
}

// limitFixes leaves their fixes to the first rejections, which have the most nodes.
func limitFixes(rejected []Rejection, object *kinds.Object) {
	if len(rejected) <= minFixes {
		return
	}
	encoded, _ := json.Marshal(object.Content) // it was read from JSON
	left := max(minFixes, maxVettedBytes/len(encoded))
	for i := range rejected {
		if left == 0 {
			rejected[i].Fix = nil
		} else if len(rejected[i].Fix) > 0 {
			left--
		}
	}
}
