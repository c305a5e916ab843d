package api

import (
	"net/http"
	"strconv"

	"github.com/gin-gonic/gin"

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
	// For NeedsConfirmation: the impact, with its impactToken.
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
	err = interrupted(c, err)
	s.failWith(c, statusOf(problem.From(err).Reason), err)
}

func (s *Server) failWith(c *gin.Context, status int, err error) {
	refusal := problem.From(err)
	body, encodingErr := encode(c, failureOf(err))
	if refusal.Reason == problem.Internal || encodingErr != nil {
		s.Log.Error("request failed", "route", c.FullPath(), "error", err, "encoding", encodingErr)
	}
	if status == http.StatusTooManyRequests && c.Writer.Header().Get("Retry-After") == "" {
		c.Header("Retry-After", "2")
	}
	if refusal.Loading {
		c.Header("Retry-After", "1")
	}
	send(c, status, body)
	c.Abort()
}

func failureOf(err error) Failure {
	refusal := problem.From(err)
	return Failure{Status: 1, Msg: refusal.Msg, Reason: refusal.Reason, Fields: refusal.Fields, Data: refusal.Data}
}

// These values are shared between replies to spare the read path their allocation.
var jsonType, noStore, noSniff = []string{"application/json; charset=utf-8"}, []string{"no-store"}, []string{"nosniff"}

func send(c *gin.Context, status int, body []byte) { sendAs(c, status, jsonType, body) }

func sendAs(c *gin.Context, status int, contentType []string, body []byte) {
	header := c.Writer.Header()
	header["Content-Type"], header["Cache-Control"], header["X-Content-Type-Options"] = contentType, noStore, noSniff
	header["Content-Length"] = []string{strconv.Itoa(len(body))}
	dropSlowReader(c, len(body))
	c.Writer.WriteHeader(status)
	_, _ = c.Writer.Write(body) // a client that has left cannot be told
}
