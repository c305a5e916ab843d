package patch

import (
	"fmt"
	"testing"
)

func TestDraftKeepsTheIDsAndTermsAsRead(t *testing.T) {
	object := withPodSpec(t, "apps/v1 Deployment", parse(t, `{affinity: {nodeAffinity: {`+requiredKey+`: {nodeSelectorTerms: [
		{matchExpressions: [{key: one, operator: Exists}]},
		{matchExpressions: [{key: two, operator: Exists}]},
		{matchExpressions: [{key: three, operator: Exists}]}]}}}}`))
	rows, err := DraftRows(object, edits(t, object, `
		delete node_affinity {id: 0}
		update node_affinity {id: 1, key: two, operator: Exists, weight: 5}
		add node_affinity {key: gone, operator: Exists, term: 2}
		add node_affinity {key: four, operator: Exists, term: 3}
		delete node_affinity {key: gone}
		update node_affinity {key: four, operator: DoesNotExist}`))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	var ids []any
	for _, row := range rows {
		got = append(got, fmt.Sprintf("%s %v in term %v, was in %v, by %v", row.State, row.Rule["key"], row.Rule["term"], row.Was["term"], row.Edits))
		ids = append(ids, row.Rule["id"])
	}
	same(t, []string{
		"removed one in term 0, was in <nil>, by [0]",
		"changed two in term 0, was in 1, by [1]",
		"kept three in term 2, was in <nil>, by []",
		"added four in term 3, was in <nil>, by [3 5]",
	}, got)
	read := listed(t, object, "node_affinity")
	same(t, []any{read[0]["id"], read[1]["id"], read[2]["id"], nil}, ids)
}
