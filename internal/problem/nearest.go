package problem

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest gives the first of the known names, of which there must be one, that is closest to a mistyped name.
func Nearest(typed string, known []string) string {
	distance := func(name string) int {
		return levenshtein.ComputeDistance(strings.ToLower(typed), strings.ToLower(name))
	}
	return slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
}
