package manifest

import (
	"errors"
	"reflect"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"berth/internal/i18n"
	"berth/internal/kinds"
)

// Decode reads the object into an API type. It blames the field whose value does not fit.
func (o *Object) Decode(into any) error {
	if err := json.Unmarshal(o.JSON, into); err != nil {
		msg, path := explain(o.JSON, err)
		return o.Refuse(msg, path...)
	}
	return nil
}

// DecodeStrictly also gives the path of the first field that the type lacks, if there is one.
func (o *Object) DecodeStrictly(into any) (unknown kinds.Path, err error) {
	err = json.Unmarshal(o.JSON, into, json.RejectUnknownMembers(true))
	if err == nil {
		return nil, nil
	} else if errors.Is(err, json.ErrUnknownName) {
		_, unknown = explain(o.JSON, err)
	}
	return unknown, o.Decode(into)
}

func explain(data []byte, err error) (i18n.Text, kinds.Path) {
	var pointer jsontext.Pointer
	msg := i18n.Raw(strings.TrimPrefix(err.Error(), "jsontext: "))
	if broken, is := errors.AsType[*jsontext.SyntacticError](err); is {
		pointer, msg = broken.JSONPointer, i18n.Raw(broken.Err.Error())
	} else if mismatch, is := errors.AsType[*json.SemanticError](err); is {
		pointer, msg = mismatch.JSONPointer, wrongValue(mismatch)
	}
	var node any
	_ = json.Unmarshal(data, &node, jsontext.AllowDuplicateNames(true)) // only to tell an index from a key of digits
	var path kinds.Path
	for token := range pointer.Tokens() {
		var step any = token
		if _, inList := path.Get(node).([]any); inList {
			step, _ = strconv.Atoi(token)
		}
		path = append(path, step)
	}
	return i18n.T("%s: %s", path.String(), msg), path
}

func wrongValue(mismatch *json.SemanticError) i18n.Text {
	want := mismatch.GoType
	switch {
	case want == nil || reflect.PointerTo(want).Implements(reflect.TypeFor[json.Unmarshaler]()) && mismatch.Err != nil:
		return i18n.Raw(mismatch.Err.Error())
	case want.Kind() == reflect.String:
		return i18n.T("must be a string; put quotes around a number, true or yes")
	case want.Kind() == reflect.Bool:
		return i18n.T("must be true or false")
	case want.Kind() == reflect.Slice:
		return i18n.T("must be a list")
	case want.Kind() == reflect.Map || want.Kind() == reflect.Struct:
		return i18n.T("must be an object")
	}
	return i18n.T("must be a whole number")
}
