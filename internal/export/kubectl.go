package export

import (
	"regexp"
	"strings"
)

// script writes one kubectl line for each patch, for a POSIX shell.
func script(patches []Patch) (string, error) {
	var out strings.Builder
	out.WriteString(heading(patches[0]))
	for _, p := range patches {
		// The context is always named: the current one may be another cluster.
		words := []string{"kubectl", "--context=" + p.Cluster}
		if p.Namespace != "" {
			words = append(words, "--namespace="+p.Namespace)
		}
		resource := strings.ToLower(p.Kind.Kind)
		if p.Kind.Group != "" {
			resource += "." + p.Kind.Version + "." + p.Kind.Group
		}
		words = append(words, "patch", resource+"/"+p.Name, "--type="+p.Type, "--patch", string(p.Body))
		for i, word := range words {
			words[i] = quote(word)
		}
		out.WriteString(strings.Join(words, " ") + "\n")
	}
	return out.String(), nil
}

var plainWord = regexp.MustCompile(`^[\w@:=./-]+$`)

func quote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
