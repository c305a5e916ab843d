package api

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/gin-gonic/gin"

	"berth/internal/i18n"
	"berth/internal/problem"
)

func TestWorkThatRunsOutOfTimeDoesNotBlameTheCluster(t *testing.T) {
	expired, cancel := context.WithDeadline(t.Context(), time.Time{})
	defer cancel()
	loading := problem.New(problem.ClusterUnavailable, "%s", "still loading").Because(expired.Err())
	for want, c := range map[string]struct {
		advice []gin.HandlerFunc
		err    error
	}{
		`ask about fewer nodes, or raise requestTimeout in its config","reason":"TimedOut"`: {[]gin.HandlerFunc{ifTimedOut(i18n.T("ask about fewer nodes"))}, expired.Err()},
		`try again, or raise requestTimeout in its config","reason":"TimedOut"`:             {nil, expired.Err()},
		`still loading","reason":"ClusterUnavailable"`:                                      {nil, loading},
	} {
		engine, reply := gin.New(), httptest.NewRecorder()
		engine.GET("/", append(c.advice, (&Server{}).answer(func(*gin.Context) (any, error) { return nil, c.err }))...)
		engine.ServeHTTP(reply, httptest.NewRequestWithContext(expired, http.MethodGet, "/", nil))
		if reply.Code != http.StatusServiceUnavailable || !strings.Contains(reply.Body.String(), want) {
			t.Errorf("got %d %s, want %s", reply.Code, reply.Body, want)
		}
	}
}
