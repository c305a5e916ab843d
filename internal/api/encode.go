package api

import (
	"strings"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"berth/internal/i18n"
)

var encodings = map[i18n.Language]json.Options{i18n.English: encodingIn(i18n.English), i18n.Chinese: encodingIn(i18n.Chinese)}

func encodingIn(lang i18n.Language) json.Options {
	word := json.MarshalToFunc(func(encoder *jsontext.Encoder, text i18n.Text) error {
		return encoder.WriteToken(jsontext.String(text.In(lang)))
	})
	return json.JoinOptions(json.WithMarshalers(word), json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
}

// encode writes a value as JSON, with its sentences in the caller's language.
func encode(c *gin.Context, value any) ([]byte, error) {
	return json.Marshal(value, encodings[languageOf(c)])
}

func languageOf(c *gin.Context) i18n.Language {
	if strings.HasPrefix(strings.ToLower(c.GetHeader("Accept-Language")), "zh") {
		return i18n.Chinese
	}
	return i18n.English
}
