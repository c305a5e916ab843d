package i18n

import (
	"errors"

	"go.yaml.in/yaml/v3"
)

// UnmarshalYAML reads a sentence that brings its own translations: a string, or one for each language.
func (t *Text) UnmarshalYAML(node *yaml.Node) error {
	words := Wordings{English: node.Value}
	if node.Kind != yaml.ScalarNode && (node.Decode(&words) != nil || words[English] == "") {
		return errors.New("must be a sentence, or one for each language, as in {en: ..., zh-CN: ...}")
	}
	*t = Text{format: "%s", args: []any{words}}
	return nil
}
