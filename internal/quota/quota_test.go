package quota

import (
	"testing"

	"pgregory.net/rapid"
)

func TestAClaimGrowsExactlyWhileBothLimitsHold(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var counter Counter
		callers := []string{"a", "a", "b", "b", "c", "d"}
		claims, held := make([]*Claim, len(callers)), make([]int64, len(callers))
		for i, caller := range callers {
			claims[i] = counter.Claim(Limit{PerCaller: 10, Total: 25}, caller)
		}
		for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(callers)-1), 20, 60).Draw(t, "turns") {
			amount := rapid.Int64Range(0, 6).Draw(t, "amount")
			own, total := amount, amount
			for j, caller := range callers {
				if total += held[j]; caller == callers[i] {
					own += held[j]
				}
			}
			fits := own <= 10 && total <= 25
			if claims[i].Grow(amount) != fits {
				t.Fatalf("with %d for the caller and %d in all, want %v", own, total, fits)
			}
			if held[i] += amount; !fits {
				held[i] = 0
			}
		}
		for _, claim := range claims {
			claim.Release()
		}
		if counter.total != 0 || len(counter.byCaller) != 0 {
			t.Fatalf("%d and %v are left", counter.total, counter.byCaller)
		}
	})
}
