package api

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"reflect"
	"strings"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"berth/internal/bulk"
	"berth/internal/patch"
	"berth/internal/problem"
)

// maxBody is the limit of every route but the bulk ones.
const maxBody = 1 << 20

// readRequest reads the query and the body, each into a struct.
func readRequest(c *gin.Context, limit int64, query, body any) error {
	if err := readQuery(c, query); err != nil {
		return err
	}
	return readBody(c, limit, body)
}

// readBody decodes a JSON object of at most limit bytes. No body is the empty object.
func readBody(c *gin.Context, limit int64, into any) error {
	body, err := readBytes(c, limit)
	if err == nil {
		err = metered(c).countRules(body)
	}
	if err != nil {
		return err
	}
	return decodeBody(body, into)
}

func readBytes(c *gin.Context, limit int64) ([]byte, error) {
	tooLarge := func() error {
		return problem.New(problem.TooLarge, "the body is over %d MiB; send the change in parts", limit>>20)
	}
	if c.Request.ContentLength > limit {
		return nil, tooLarge()
	}
	body, err := readAll(c, http.MaxBytesReader(c.Writer, c.Request.Body, limit))
	if refusal, ok := errors.AsType[*problem.Error](err); ok {
		return nil, refusal
	}
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, tooLarge()
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return nil, problem.New(problem.BadRequest, "the body did not arrive in time; send it again")
	}
	if err != nil {
		return nil, problem.New(problem.BadRequest, "the body could not be read: %s", err.Error())
	}
	return body, nil
}

func readAll(c *gin.Context, from io.Reader) ([]byte, error) {
	if body := metered(c); body != nil {
		return body.readAll(c, from)
	}
	return io.ReadAll(from)
}

// skipWarnings passes over those of a plan's row that is sent back as a target. Nothing reads them.
var skipWarnings = json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, _ *[]problem.Warning) error { return decoder.SkipValue() })

var strictly = func() json.Options {
	integers, _ := json.GetOption(patch.ExactIntegers, json.WithUnmarshalers)
	limits := json.JoinUnmarshalers(integers, atMost[patch.Edit](patch.MaxEdits), atMost[bulk.Row](bulk.MaxTargets), skipWarnings)
	return json.JoinOptions(json.RejectUnknownMembers(true), json.WithUnmarshalers(limits))
}()

// atMost stops at the first item too many of a list. Decoded, millions of empty ones would take gigabytes.
func atMost[Item any](limit int) *json.Unmarshalers {
	return json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, _ *Item) error {
		if kind, read := decoder.StackIndex(decoder.StackDepth()); kind == '[' && read >= int64(limit) {
			return problem.InField(problem.TooLarge, decoder.StackPointer().Parent().LastToken(), "may hold %d items at most; send them in parts", limit)
		}
		return errors.ErrUnsupported
	})
}

// trimmed drops the byte order mark that Windows editors save.
func trimmed(body []byte) []byte { return bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff"))) }

func decodeBody(body []byte, into any) error {
	if body = trimmed(body); len(body) == 0 {
		return nil
	}
	if body[0] != '{' {
		return problem.New(problem.BadRequest, "the body must be a JSON object")
	}
	err := json.Unmarshal(body, into, strictly)
	if err == nil {
		return nil
	}
	if refusal, ok := errors.AsType[*problem.Error](err); ok {
		return refusal
	}
	mismatch, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return problem.New(problem.BadRequest, "the body is not JSON: %.200s", strings.TrimPrefix(err.Error(), "jsontext: "))
	}
	field := strings.ReplaceAll(strings.TrimPrefix(string(mismatch.JSONPointer), "/"), "/", ".")
	if errors.Is(err, json.ErrUnknownName) {
		return problem.InField(problem.BadRequest, field, "is an unknown field")
	}
	return wrongType(field, mismatch.GoType)
}

func wrongType(field string, want reflect.Type) error {
	for want != nil && want.Kind() == reflect.Pointer {
		want = want.Elem()
	}
	switch {
	case want == nil || want.Kind() == reflect.Interface:
		return problem.InField(problem.BadRequest, field, "has a value that cannot be read")
	case want.Kind() == reflect.String:
		return problem.InField(problem.BadRequest, field, "must be a string")
	case want.Kind() == reflect.Bool:
		return problem.InField(problem.BadRequest, field, "must be true or false")
	case want.Kind() == reflect.Slice:
		return problem.InField(problem.BadRequest, field, "must be a list")
	case want.Kind() == reflect.Map || want.Kind() == reflect.Struct:
		return problem.InField(problem.BadRequest, field, "must be an object")
	}
	return problem.InField(problem.BadRequest, field, "must be a whole number")
}
