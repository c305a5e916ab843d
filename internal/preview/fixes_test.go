package preview

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/kinds"
	"berth/internal/patch"
	st "berth/internal/scheduling/schedulingtest"
	"berth/internal/source/sourcetest"
)

// askWithTerms previews a Deployment with a term for each of so many nodes, which each node fails in a way of its own.
func askWithTerms(t *testing.T, terms int) (allocations float64, rejected []Rejection) {
	var manifests, all []string
	for i := range terms {
		manifests = append(manifests, fmt.Sprintf("{apiVersion: v1, kind: Node, metadata: {name: n%d, labels: {rack: r%[1]d}}}", i))
		all = append(all, fmt.Sprintf("{matchExpressions: [{key: rack, operator: In, values: [r%d]}, {key: disk, operator: Exists}]}", i))
	}
	manifests = append(manifests, "{apiVersion: apps/v1, kind: Deployment, metadata: {name: shop, namespace: ns}, spec: {template: {spec: {containers: [{name: main}], "+
		st.NodeAffinity(strings.Join(all, ", "))+"}}}}")
	path := filepath.Join(t.TempDir(), "cluster.yaml")
	catalogue, err := kinds.Load()
	if err = cmp.Or(err, os.WriteFile(path, []byte("---\n"+strings.Join(manifests, "\n---\n")), 0o600)); err != nil {
		t.Fatal(err)
	}
	files, err := sourcetest.ReadFiles(catalogue, path)
	if err != nil {
		t.Fatal(err)
	}
	object, err := files.Object(schema.GroupKind{Group: "apps", Kind: "Deployment"}, "ns", "shop")
	if err != nil {
		t.Fatal(err)
	}
	allocations = testing.AllocsPerRun(1, func() {
		result, err := Ask(t.Context(), files, Question{Plan: &patch.Plan{Before: object, After: object}})
		if err != nil {
			t.Fatal(err)
		}
		rejected = result.After.Rejected
	})
	return allocations, rejected
}

func TestVettingFixesDoesNotGrowWithTheSquareOfTerms(t *testing.T) {
	few, rejected := askWithTerms(t, 80)
	if len(rejected) != 80 || len(rejected[79].Fix) == 0 {
		t.Errorf("%d rejections, and the last has no fix", len(rejected))
	}
	many, rejected := askWithTerms(t, 320)
	if many > 4*few || len(rejected[minFixes-1].Fix) == 0 {
		t.Errorf("%v allocations for 80 terms, and %v for 320, whose first rejections must have fixes", few, many)
	}
}
