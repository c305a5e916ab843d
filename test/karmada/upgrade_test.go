//go:build karmada

package karmada_test

import (
	"testing"

	"berth/test/harness"
	"berth/test/karmada"
)

func TestARenameThatTheFirstReleasePaused(t *testing.T) {
	program, _ := harness.FirstRelease(t)
	pause := func(s *stage, t *testing.T) {
		t.Helper()
		s.awaitNoBlockers(t)
		old, err := harness.Start(harness.Options{Program: program, Kubeconfigs: []string{s.kubeconfig}})
		check(t, err)
		defer old.Stop()
		harness.Same(t, old.Post(s.renamePath("?confirm=true"), "{to: cedar, pause: true}").OK(t).At("state"), "stopped")
		status := s.berth.Get(s.renamePath("")).OK(t)
		harness.Same(t, []any{status.At("state"), status.At("to"), status.At("canRollBack")}, "[stopped, cedar, true]")
	}
	play(t, karmada.Options{},
		scene{"is rolled back", func(s *stage, t *testing.T) {
			w := s.witness(t)
			pause(s, t)
			s.rollBack(t)
			w.sawNothing(t)
		}},
		scene{"is finished", func(s *stage, t *testing.T) {
			w := s.witness(t)
			pause(s, t)
			s.finish(t, "cedar")
			w.sawNothing(t)
		}},
	)
}
