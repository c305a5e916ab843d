package problem

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"berth/internal/i18n"
)

// Nearest gives the first of the known names, of which there must be one, that is closest to a mistyped name.
func Nearest(typed string, known []string) string {
	typed = strings.ToLower(i18n.Truncate(typed, i18n.MaxName))
	distance := func(name string) int {
		return levenshtein.ComputeDistance(typed, strings.ToLower(name))
	}
	return slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
}
