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

// maxWarnings is more than any row of a plan has, when it is sent back as a target.
const maxWarnings = 100

// readRequest reads the query and the body, each into a struct.
func readRequest(c *gin.Context, limit int64, query, body any) error {
	if err := readQuery(c, query); err != nil {
		return err
	}
	return readBody(c, limit, body)
}

// readBody decodes a JSON object of at most limit bytes. No body is the empty object.
func readBody(c *gin.Context, limit int64, into any) error {
	tooLarge := func() error {
		return problem.New(problem.TooLarge, "the body is over %d MiB; send the change in parts", limit>>20)
	}
	if c.Request.ContentLength > limit {
		return tooLarge()
	}
	body, err := io.ReadAll(http.MaxBytesReader(c.Writer, c.Request.Body, limit))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return tooLarge()
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return problem.New(problem.BadRequest, "the body did not arrive in time; send it again")
	}
	if err != nil {
		return problem.New(problem.BadRequest, "the body could not be read: %s", err.Error())
	}
	return decodeBody(body, into)
}

var strictly = func() json.Options {
	integers, _ := json.GetOption(patch.ExactIntegers, json.WithUnmarshalers)
	limits := json.JoinUnmarshalers(integers, atMost[patch.Edit](patch.MaxEdits), atMost[bulk.Row](bulk.MaxTargets), atMost[problem.Warning](maxWarnings))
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

func decodeBody(body []byte, into any) error {
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff"))) // Windows editors save a byte order mark
	if len(body) == 0 {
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
