package patch

import (
	"errors"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// ExactIntegers decodes whole numbers in untyped values as int64, as unstructured objects hold them.
var ExactIntegers = json.WithUnmarshalers(json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, value *any) error {
	if decoder.PeekKind() != '0' {
		return errors.ErrUnsupported
	}
	literal, err := decoder.ReadValue()
	if err != nil {
		return err
	}
	if *value, err = strconv.ParseInt(string(literal), 10, 64); err != nil {
		*value, err = strconv.ParseFloat(string(literal), 64)
	}
	return err
}))

var canonical = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true))

// canonicalJSON encodes values that came from JSON, with sorted keys.
func canonicalJSON(value any) []byte {
	encoded, err := json.Marshal(value, canonical)
	if err != nil {
		panic(err) // what was decoded from JSON can be encoded
	}
	return encoded
}
