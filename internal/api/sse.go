package api

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/gin-gonic/gin"
)

const (
	// heartbeatEvery keeps proxies from closing a quiet stream.
	heartbeatEvery = 15 * time.Second
	// eventTimeout drops a client that has stopped reading.
	eventTimeout = 10 * time.Second
)

// untilStopping gives the context of a stream, which ends when Berth stops too.
func (s *Server) untilStopping(c *gin.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(c.Request.Context())
	go func() {
		select {
		case <-s.Stopping:
			cancel()
		case <-ctx.Done():
		}
	}()
	return ctx, cancel
}

func wantsEvents(c *gin.Context) bool {
	return strings.Contains(c.GetHeader("Accept"), "text/event-stream")
}

func beginEvents(c *gin.Context) {
	header := c.Writer.Header()
	header["Content-Type"], header["Cache-Control"] = []string{"text/event-stream"}, noStore
	header.Set("X-Accel-Buffering", "no") // nginx would hold the events back
	c.Writer.WriteHeader(http.StatusOK)
}

func sendEvent(c *gin.Context, name string, data any) error {
	body, err := encode(c, data)
	if err != nil {
		return err
	}
	return sendFrame(c, fmt.Sprintf("event: %s\ndata: %s\n\n", name, body))
}

func sendFrame(c *gin.Context, frame string) error {
	control := http.NewResponseController(c.Writer)
	// The deadline is lifted again because HTTP/2 enforces it on an idle stream too.
	_ = control.SetWriteDeadline(time.Now().Add(eventTimeout))
	defer func() { _ = control.SetWriteDeadline(time.Time{}) }()
	if _, err := c.Writer.WriteString(frame); err != nil {
		return err
	}
	return control.Flush()
}
