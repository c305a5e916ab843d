package oracle

import "math/rand/v2"

// dice make every random choice of one cluster, so that its seed gives it again.
type dice struct{ *rand.Rand }

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

func pick[T any](d dice, from ...T) T { return from[d.IntN(len(from))] }

// some makes from low to high values.
func some[T any](d dice, low, high int, one func() T) []T {
	var all []T
	for range low + d.IntN(high-low+1) {
		all = append(all, one())
	}
	return all
}

// maybe makes a value so often in a hundred, and is otherwise nil.
func maybe[T any](d dice, percent int, one func() T) *T {
	if !d.chance(percent) {
		return nil
	}
	return new(one())
}
