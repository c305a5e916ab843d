//go:build karmada

package karmada_test

import (
	"strings"
	"testing"

	"berth/test/harness"
	"berth/test/karmada"
)

func TestUndoAfterARename(t *testing.T) {
	play(t, karmada.Options{Patient: true}, scene{"an earlier edit is undone under the new name", (*stage).undoAfterRename})
}

func (s *stage) undoAfterRename(t *testing.T) {
	web := policy("web")
	spec := s.kubectl(t, "get", "propagationpolicy/web", "-o", "jsonpath={.spec}")
	s.berth.Post(web.Path("update_cluster_weights?confirm=true"), "{cluster: "+karmada.First+", weight: 3}").OK(t)
	s.finish(t, "cedar")
	harness.Same(t, s.berth.Post(web.Path("undo_scheduling?confirm=true"), "{}").OK(t).At("changed"), "true")
	await(t, s.ControlPlane, "propagationpolicy/web", "{.spec}", strings.ReplaceAll(spec, karmada.First, "cedar"))
}
