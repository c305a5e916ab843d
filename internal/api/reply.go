package api

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"berth/internal/i18n"
	"berth/internal/problem"
)

// A Reply wraps every successful answer.
type Reply[T any] struct {
	Status int    `json:"status" validate:"required" example:"0"`
	Msg    string `json:"msg" validate:"required" example:"success"`
	Data   T      `json:"data" validate:"required"`
} // @name Reply

// Rows is a list.
type Rows[T any] struct {
	// The total before paging.
	Count int `json:"count" validate:"required"`
	Rows  []T `json:"rows" validate:"required"`
} // @name Rows

func rowsOf[T any](rows []T) Rows[T] { return Rows[T]{Count: len(rows), Rows: rows} }

// A Failure says what is wrong and what to do.
type Failure struct {
	Status int             `json:"status" validate:"required" example:"1"`
	Msg    i18n.Text       `json:"msg" validate:"required"`
	Reason problem.Reason  `json:"reason" validate:"required"`
	Fields []problem.Field `json:"fields" validate:"required"`
	// For NeedsConfirmation: the impact.
	Data any `json:"data,omitzero"`
} // @name Failure

// An encoded is a whole reply, ready to send.
type encoded []byte

// A handler returns the data of a reply, or an encoded reply, or a refusal.
type handler func(*gin.Context) (any, error)

func (s *Server) answer(handle handler) gin.HandlerFunc {
	return func(c *gin.Context) {
		data, err := handle(c)
		body, ready := data.(encoded)
		if err == nil && !ready {
			body, err = success(c, data)
		}
		if err != nil {
			s.fail(c, err)
			return
		}
		send(c, http.StatusOK, body)
	}
}

func success(c *gin.Context, data any) ([]byte, error) {
	return encode(c, Reply[any]{Msg: "success", Data: data})
}

func (s *Server) fail(c *gin.Context, err error) {
	err = interrupted(err)
	s.failWith(c, statusOf(problem.From(err).Reason), err)
}

func (s *Server) failWith(c *gin.Context, status int, err error) {
	refusal := problem.From(err)
	body, encodingErr := encode(c, failureOf(err))
	if refusal.Reason == problem.Internal || encodingErr != nil {
		s.Log.Error("request failed", "route", c.FullPath(), "error", err, "encoding", encodingErr)
	}
	send(c, status, body)
	c.Abort()
}

func failureOf(err error) Failure {
	refusal := problem.From(err)
	return Failure{Status: 1, Msg: refusal.Msg, Reason: refusal.Reason, Fields: refusal.Fields, Data: refusal.Data}
}

func statusOf(reason problem.Reason) int {
	switch reason {
	case problem.BadRequest:
		return http.StatusBadRequest
	case problem.Unauthorized:
		return http.StatusUnauthorized
	case problem.Forbidden:
		return http.StatusForbidden
	case problem.ClusterNotFound, problem.KindNotFound, problem.NotFound, problem.RuleNotFound:
		return http.StatusNotFound
	case problem.Conflict, problem.Ambiguous, problem.NeedsConfirmation:
		return http.StatusConflict
	case problem.TooLarge:
		return http.StatusRequestEntityTooLarge
	case problem.TooManyRequests:
		return http.StatusTooManyRequests
	case problem.Invalid, problem.Immutable, problem.Unsupported, problem.NotStored:
		return http.StatusUnprocessableEntity
	case problem.ClusterUnavailable, problem.KindNotReady:
		return http.StatusServiceUnavailable
	case problem.Internal:
	}
	return http.StatusInternalServerError
}

// These values are shared between replies to spare the read path their allocation.
var jsonType, noStore, noSniff = []string{"application/json; charset=utf-8"}, []string{"no-store"}, []string{"nosniff"}

func send(c *gin.Context, status int, body []byte) {
	header := c.Writer.Header()
	header["Content-Type"], header["Cache-Control"], header["X-Content-Type-Options"] = jsonType, noStore, noSniff
	header["Content-Length"] = []string{strconv.Itoa(len(body))}
	dropSlowReader(c, len(body))
	c.Writer.WriteHeader(status)
	_, _ = c.Writer.Write(body) // a client that has left cannot be told
}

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
