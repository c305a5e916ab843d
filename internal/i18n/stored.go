package i18n

import (
	"cmp"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Wordings is one sentence in several languages, for a reader who is not known yet.
type Wordings map[Language]string

func (w Wordings) in(lang Language) string { return cmp.Or(w[lang], w[lang.Base()], w[English]) }

// Text gives the sentence back. It is zero without its English.
func (w Wordings) Text() Text {
	if w[English] == "" {
		return Text{}
	}
	return Text{format: "%s", args: []any{w}}
}

// Wordings words the text in each language, and for each client that has words of its own.
func (t Text) Wordings() Wordings {
	words := Wordings{}
	for _, lang := range Languages {
		if worded := t.In(lang); lang == lang.Base() || worded != words.in(lang) {
			words[lang] = worded
		}
	}
	return words
}

// InEveryLanguage encodes each Text as its Wordings.
var InEveryLanguage = json.MarshalToFunc(func(encoder *jsontext.Encoder, text Text) error {
	if text.IsZero() {
		return encoder.WriteToken(jsontext.Null)
	}
	return json.MarshalEncode(encoder, text.Wordings())
})

// FromEveryLanguage decodes what InEveryLanguage has encoded.
var FromEveryLanguage = json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, text *Text) error {
	var words Wordings
	err := json.UnmarshalDecode(decoder, &words)
	*text = words.Text()
	return err
})
