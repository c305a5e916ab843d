package i18n

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// InEveryLanguage encodes each Text in all its wordings, for a reader who is not known yet.
var InEveryLanguage = json.MarshalToFunc(func(encoder *jsontext.Encoder, text Text) error {
	if text.IsZero() {
		return encoder.WriteToken(jsontext.Null)
	}
	return json.MarshalEncode(encoder, wordings{English: text.In(English), Chinese: text.In(Chinese)})
})

// FromEveryLanguage decodes what InEveryLanguage has encoded.
var FromEveryLanguage = json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, text *Text) error {
	var words wordings
	err := json.UnmarshalDecode(decoder, &words)
	if *text = (Text{}); words[English] != "" {
		*text = Text{format: "%s", args: []any{words}}
	}
	return err
})
