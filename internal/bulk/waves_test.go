package bulk

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestWavesHoldEachTargetOnceAndKeepGuardedOnesApart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		guards := rapid.SliceOf(rapid.SliceOfDistinct(rapid.SampledFrom([]string{"a", "b", "c", "d"}), rapid.ID)).Draw(t, "guards")
		size, indexes := rapid.IntRange(1, 5).Draw(t, "size"), indexesOf(make([]Row, len(guards)))
		waves := intoWaves(indexes, guards, size)
		if all := slices.Sorted(slices.Values(slices.Concat(waves...))); !slices.Equal(all, indexes) {
			t.Fatalf("waves %v", waves)
		}
		for _, wave := range waves {
			var held []string
			for _, i := range wave {
				held = append(held, guards[i]...)
			}
			if slices.Sort(held); len(wave) == 0 || len(wave) > size || len(held) != len(slices.Compact(held)) {
				t.Fatalf("wave %v of %v", wave, waves)
			}
		}
		if free := intoWaves(indexes, make([][]string, len(guards)), size); len(free) != (len(guards)+size-1)/size {
			t.Fatalf("with no guards: %v", free)
		}
	})
}
