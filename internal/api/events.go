package api

import (
	"context"
	"time"

	"github.com/gin-gonic/gin"

	"berth/internal/inventory"
)

// EventsQuery holds the parameters of the change stream.
type EventsQuery struct {
	// A namespace, or several with commas.
	Namespace string `json:"ns"`
}

// streamEvents signals changes until the caller leaves, or may no longer hear them.
//
//	@ID				streamEvents
//	@Summary		Follow changes to the workloads and nodes that the caller may list
//	@Description	Server-sent events: "ready" once, "change" with a ChangeSignal at most twice a second, and "error" with a Failure as the last.
//	@Tags			inventory
//	@Produce		text/event-stream
//	@Param			cluster	path		string		true	"The context's name."
//	@Param			query	query		EventsQuery	false	"filters"
//	@Success		200		{object}	inventory.Signal
//	@Failure		default	{object}	Failure
//	@Security		Bearer
//	@Router			/k8s/cluster/{cluster}/events [get]
func (s *Server) streamEvents(c *gin.Context) {
	ctx, cancel := s.untilStopping(c)
	defer cancel()
	var query EventsQuery
	var stream *inventory.Stream
	cluster, err := s.clusterOf(c, &query)
	if err == nil {
		stream, err = s.Workloads.Follow(ctx, cluster, callerOf(c), query.Namespace)
	}
	if err != nil {
		s.fail(c, err)
		return
	}
	defer stream.Close()
	beginEvents(c)
	if err := s.relay(ctx, c, stream); ctx.Err() == nil {
		_ = sendEvent(c, "error", failureOf(err)) // the stream ends either way
	}
}

func (s *Server) relay(ctx context.Context, c *gin.Context, stream *inventory.Stream) error {
	signedIn := s.stillSignedIn(c)
	err, sent := sendEvent(c, "ready", inventory.Signal{}), time.Now()
	for err == nil {
		var signal *inventory.Signal
		if signal, err = stream.Next(ctx); err == nil {
			err = signedIn()
		}
		switch {
		case err != nil:
		case signal != nil:
			err, sent = sendEvent(c, "change", signal), time.Now()
		case time.Since(sent) > heartbeatEvery:
			err, sent = sendFrame(c, ":\n\n"), time.Now()
		}
	}
	return err
}
