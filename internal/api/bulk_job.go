package api

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"time"

	"github.com/gin-gonic/gin"

	"berth/internal/bulk"
	"berth/internal/k8s"
	"berth/internal/problem"
)

const progressEvery = 200 * time.Millisecond

// serveJob runs a bulk job for as long as its caller stays connected and signed in.
func serveJob[Request any](s *Server, c *gin.Context, prepare func(context.Context, k8s.Caller, Request, bool) (*bulk.Job, error)) {
	var query BulkQuery
	var request Request
	var job *bulk.Job
	err := readRequest(c, maxBulkBody, &query, &request)
	if err == nil {
		job, err = prepare(c.Request.Context(), callerOf(c), request, query.Confirm)
	}
	switch {
	case err != nil:
		s.fail(c, err)
	case strings.Contains(c.GetHeader("Accept"), "text/event-stream"):
		s.streamJob(c, job)
	default:
		s.answer(func(c *gin.Context) (any, error) { return s.supervise(c, job, func() error { return nil }), nil })(c)
	}
}

func (s *Server) streamJob(c *gin.Context, job *bulk.Job) {
	var sent time.Time
	tell := func() error {
		progress := job.Progress()
		if len(progress.Updates) == 0 && time.Since(sent) < heartbeatEvery {
			return nil
		}
		sent = time.Now()
		return sendEvent(c, "progress", progress)
	}
	beginEvents(c)
	if tell() != nil {
		return
	}
	// A client that has left cannot be told.
	if report := s.supervise(c, job, tell); tell() == nil {
		_ = sendEvent(c, "done", report)
	}
}

// supervise runs a job and calls tick meanwhile. It cancels the job when that fails or the session ends.
func (s *Server) supervise(c *gin.Context, job *bulk.Job, tick func() error) *bulk.Report {
	ctx, cancel := context.WithCancelCause(c.Request.Context())
	var ticking sync.WaitGroup
	defer ticking.Wait()
	defer cancel(nil)
	ticking.Go(func() {
		for ticks := time.Tick(progressEvery); ctx.Err() == nil; {
			select {
			case <-ctx.Done():
			case <-s.Stopping:
				cancel(problem.New(problem.ClusterUnavailable, "Berth is shutting down."))
			case <-ticks:
				if err := cmp.Or(s.stillSignedIn(c), tick()); err != nil {
					cancel(err)
				}
			}
		}
	})
	report := job.Run(ctx)
	s.Log.Info("bulk job ended", "user", callerOf(c).Name(), "route", c.FullPath(), "batch", report.Batch, "targets", report.Count, "stopped", report.Stopped)
	return report
}
