package api

import (
	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"berth/internal/i18n"
)

var encodings = func() map[i18n.Language]json.Options {
	all := map[i18n.Language]json.Options{}
	for _, lang := range i18n.Languages {
		all[lang] = encodingIn(lang)
	}
	return all
}()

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

func languageOf(c *gin.Context) i18n.Language { return i18n.Accepted(c.GetHeader("Accept-Language")) }
