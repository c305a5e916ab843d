package problem

import (
	"iter"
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

// Likely finds the one known word that a typed one is a typo for: a letter or two off, in another
// case, or without its prefix. It is empty if there is none, or no single best.
func Likely(typed string, known iter.Seq[string]) string {
	typed = strings.ToLower(typed)
	best, nearest := "", min(2, len(typed)/2)+1
	for word := range known {
		lower := strings.ToLower(word)
		distance := nearest + 1
		if strings.HasSuffix(lower, "/"+typed) {
			distance = 1
		} else if gap := len(lower) - len(typed); -2 <= gap && gap <= 2 {
			distance = levenshtein.ComputeDistance(typed, lower)
		}
		if distance < nearest {
			best, nearest = word, distance
		} else if distance == nearest {
			best = ""
		}
	}
	return best
}
