package snapshot

import (
	"crypto/sha256"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"berth/internal/apply"
	"berth/internal/k8s"
	"berth/internal/kinds"
	"berth/internal/managers"
	"berth/internal/patch"
	"berth/internal/scheduling/state"
)

// serialNumbers numbers what is left out of the templates of each workload and its revisions. A hash in their place
// would let a guess at a password be checked.
type serialNumbers map[state.Ref][][sha256.Size]byte

func (all serialNumbers) of(object *unstructured.Unstructured, omitted any) string {
	workload := refTo(object)
	revisions := []schema.GroupKind{replicaSetKind, revisionKind, {Group: "batch", Kind: "Job"}}
	if owner := state.OwnerOf(object); owner.Kind != "" && slices.Contains(revisions, object.GroupVersionKind().GroupKind()) {
		workload = refToOwner(owner, workload.Namespace)
	}
	sum := sha256.Sum256([]byte(encode(omitted)))
	at := slices.Index(all[workload], sum)
	if at < 0 {
		at, all[workload] = len(all[workload]), append(all[workload], sum)
	}
	return strconv.Itoa(at + 1)
}

func encode(value any) string {
	data, _ := json.Marshal(value, json.Deterministic(true)) // it was read from JSON
	return string(data)
}

// reduce gives an object as a snapshot holds it. It spoils the original.
func reduce(object *kinds.Object, numbers serialNumbers) map[string]any {
	whole := &unstructured.Unstructured{Object: object.Content}
	reduced := object.ReducedAndNumbered(func(omitted any) string { return numbers.of(whole, omitted) })
	annotate := func(key string, value any) {
		_ = unstructured.SetNestedField(reduced, encode(value), "metadata", "annotations", key) // both are maps
	}
	if len(object.Templates) > 0 && object.Kind.Class == kinds.Workload {
		if unapplied := apply.Reduce(apply.Unapplied(object.Content), object.Allowlist()); unapplied != nil {
			annotate(apply.UnappliedAnnotation, unapplied)
		}
	}
	if rollout := object.Kind.Rollout; rollout != nil && rollout.Steps != "" && object.Annotation(patch.HistoryAnnotation) != "" {
		annotate(patch.HistoryAnnotation, withReducedSteps(object.Annotation(patch.HistoryAnnotation)))
	}
	// They say whether a GitOps tool would revert an edit. No owner's are read.
	if entries := (kinds.Path{"metadata", "managedFields"}).Get(object.Content); entries != nil && managers.Of(whole).Application() != "" {
		k8s.TrimManagedFields(entries)
		reduced["metadata"].(map[string]any)["managedFields"] = entries
	}
	return reduced
}

// withReducedSteps is for a canary's history, which repeats its steps with their arguments and headers.
func withReducedSteps(text string) (history any) {
	_ = utiljson.Unmarshal([]byte(text), &history) // what does not parse reads as no history
	entries, _ := kinds.Path{"entries"}.Get(history).([]any)
	for _, entry := range entries {
		changes, _ := kinds.Path{"changes"}.Get(entry).([]any)
		for _, change := range changes {
			if fields, _ := change.(map[string]any); fields["field"] == string(kinds.Steps) {
				fields["before"], fields["after"] = kinds.StepsAllowlist().Keep(fields["before"]), kinds.StepsAllowlist().Keep(fields["after"])
			}
		}
	}
	return history
}
