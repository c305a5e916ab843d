package api

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"

	"berth/internal/i18n"
	"berth/internal/problem"
)

type unlimitedKey struct{}

// limitTime ends a request's work after the config's requestTimeout, unless its route is long-running.
func (s *Server) limitTime() gin.HandlerFunc {
	limit := s.Config.Current().RequestTimeout
	return func(c *gin.Context) {
		// Reading one object is the busiest path, and needs no timer: its few calls each have their own.
		if c.Request.Method == http.MethodGet && c.Param("action") != "" {
			return
		}
		c.Set(unlimitedKey{}, c.Request)
		if s.NoTimeout {
			return
		}
		ctx, cancel := context.WithTimeout(c.Request.Context(), limit)
		defer cancel()
		c.Request = c.Request.WithContext(ctx)
		c.Next()
	}
}

// longRunning lets a route work for as long as its caller waits. The body must still arrive in time.
func longRunning(c *gin.Context) {
	c.Request, _ = c.MustGet(unlimitedKey{}).(*http.Request)
	_ = http.NewResponseController(c.Writer).SetWriteDeadline(time.Time{}) // fails only on a closed connection
}

// dropSlowReader bounds the sending of a reply that will not fit the socket's buffer, on long-running routes too.
func dropSlowReader(c *gin.Context, size int) {
	const buffered, timeout = 16 << 10, time.Minute
	if size > buffered {
		_ = http.NewResponseController(c.Writer).SetWriteDeadline(time.Now().Add(timeout))
	}
}

type adviceKey struct{}

// ifTimedOut tells the caller of a route how to ask for less.
func ifTimedOut(advice i18n.Text) gin.HandlerFunc {
	return func(c *gin.Context) { c.Set(adviceKey{}, advice) }
}

// interrupted keeps work that was cut short from passing for a fault in Berth, or in the cluster.
func interrupted(c *gin.Context, err error) error {
	if !problem.Is(err, problem.Internal) || !errors.Is(err, context.DeadlineExceeded) && !errors.Is(err, context.Canceled) {
		return err
	}
	if !errors.Is(c.Request.Context().Err(), context.DeadlineExceeded) {
		return problem.New(problem.ClusterUnavailable, "the request did not finish in time; try again").Because(err)
	}
	advice, given := c.Get(adviceKey{})
	if !given {
		advice = i18n.T("try again")
	}
	return problem.New(problem.TimedOut, "Berth did not finish in time; %s, or raise requestTimeout in its config", advice).Because(err)
}
