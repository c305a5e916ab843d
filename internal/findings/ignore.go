package findings

import (
	"slices"
	"strings"
	"unicode"

	"berth/internal/problem"
)

// IgnoreAnnotation lists the codes that are not reported for an object.
const IgnoreAnnotation = "scheduling.berth/ignore"

// words splits a list as people type one: with commas, semicolons, spaces or line breaks, perhaps as JSON or YAML.
func words(list string) []string {
	all := strings.FieldsFunc(list, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;|[]\"'，；、", r) })
	return slices.DeleteFunc(all, func(word string) bool { return word == "-" })
}

var withoutJoiners = strings.NewReplacer("-", "", "_", "")

// ruleNamed takes a code in any letter case, also as single-zone. It is nil if there is none.
func ruleNamed(word string) *rule {
	word = withoutJoiners.Replace(word)
	if at := slices.IndexFunc(rules, func(r *rule) bool { return strings.EqualFold(string(r.code), word) }); at >= 0 {
		return rules[at]
	}
	return nil
}

// ignored reads the annotation of the object, and that of its pod template, where people put it too. unknown is the first word that is no code.
func (s *subject) ignored() (silenced []*rule, unknown string) {
	for line := range strings.Lines(s.Object.Annotation(IgnoreAnnotation) + "\n" + s.Written.Annotations[IgnoreAnnotation]) {
		line, _, _ = strings.Cut(line, "#")
		for _, word := range words(line) {
			switch r := ruleNamed(word); {
			case r != nil:
				silenced = append(silenced, r)
			case word == "*" || strings.EqualFold(word, "all"):
				return rules, ""
			case unknown == "":
				unknown = word
			}
		}
	}
	return silenced, unknown
}

func unknownIgnoreCode(w *Workload, word string) problem.Warning {
	return problem.Warn(problem.UnknownIgnoreCode, "%s %s/%s has %q in %s, which is no code and silences nothing; the nearest is %s.",
		w.Kind, w.Namespace, w.Name, word, IgnoreAnnotation, problem.Nearest(word, Codes()))
}
