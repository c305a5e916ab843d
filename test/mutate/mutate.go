// Package mutate makes seeds for fuzzers. Changing bytes seldom leaves JSON well formed, so on their own
// they rarely get past the parser.
package mutate

import (
	"iter"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

var strangers = []string{`null`, `true`, `0`, `-1`, `2.5`, `4294967296`, `""`, `"0%"`, `" x y"`, `[]`, `[null]`, `[""]`, `[{}]`, `{}`, `{"x": {}}`}

// Values yields a JSON text, and then the same with each of its values in turn replaced by one of every other shape.
func Values(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if !yield(text) {
			return
		}
		for _, span := range spans(text) {
			for _, stranger := range strangers {
				if !yield(text[:span[0]] + stranger + text[span[1]:]) {
					return
				}
			}
		}
	}
}

// spans finds where each value begins and ends.
func spans(text string) (all [][2]int) {
	var opened []int
	for decoder := jsontext.NewDecoder(strings.NewReader(text)); ; {
		begin := len(text) - len(strings.TrimLeft(text[decoder.InputOffset():], " \t\n,:"))
		token, err := decoder.ReadToken()
		if err != nil {
			return all
		}
		switch end, kind := int(decoder.InputOffset()), token.Kind(); {
		case kind == '{' || kind == '[':
			opened = append(opened, begin)
		case kind == '}' || kind == ']':
			all, opened = append(all, [2]int{opened[len(opened)-1], end}), opened[:len(opened)-1]
		case !strings.HasPrefix(text[end:], ":"):
			all = append(all, [2]int{begin, end})
		}
	}
}
