package sourcetest

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/scheduling/state"
	"berth/internal/source"
)

// A Developer may list all but nodes, and may get placements in some namespaces.
type Developer struct {
	*Files
	Granted []string
}

// Snapshot is Forbidden.
func (Developer) Snapshot(context.Context, string) (*state.Snapshot, error) {
	return nil, source.MayNotPlace("")
}

// MayPlace implements Source.
func (d Developer) MayPlace(_ context.Context, namespace string) bool {
	return slices.Contains(d.Granted, namespace)
}

// MayList implements Source.
func (Developer) MayList(_ context.Context, resource schema.GroupResource, _ string) bool {
	return resource != source.Nodes.GroupResource()
}

var word = regexp.MustCompile(`\w([\w./-]*\w)?`)

func wordsOf(t testing.TB, value any) []string {
	t.Helper()
	encoded, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return word.FindAllString(string(encoded), -1)
}

// NamesNoNode fails the test if an answer has a node's name, label or taint that is not in what the caller knows.
func (d Developer) NamesNoNode(t testing.TB, answer, known any) {
	t.Helper()
	// Some of what tests call their nodes and labels is also English, or JSON.
	allowed := append(wordsOf(t, known), "a", "old", "new", "pool", "zone", "true", corev1.LabelHostname, corev1.LabelTopologyZone)
	said := wordsOf(t, answer)
	for _, n := range d.snapshot.Nodes() {
		secrets := append(wordsOf(t, n.Object.Labels), n.Name)
		for _, taint := range n.Object.Spec.Taints {
			secrets = append(secrets, taint.Key, taint.Value)
		}
		for _, secret := range secrets {
			if slices.Contains(said, secret) && !slices.Contains(allowed, secret) {
				t.Errorf("%q is in: %s", secret, strings.Join(said, " "))
			}
		}
	}
}
