package api

import (
	"cmp"
	"context"

	"github.com/gin-gonic/gin"

	"berth/internal/bulk"
)

// listBatches lists the recorded batches.
//
//	@ID			listBatches
//	@Summary	List the batches of which the caller may see a target, newest first
//	@Tags		bulk
//	@Param		query	query		bulk.ListQuery	false	"filters"
//	@Success	200		{object}	Reply[bulk.List]
//	@Failure	default	{object}	Failure
//	@Security	Bearer
//	@Router		/k8s/bulk/batches [get]
func (s *Server) listBatches(c *gin.Context) (any, error) {
	var query bulk.ListQuery
	if err := readQuery(c, &query); err != nil {
		return nil, err
	}
	return s.Bulk.List(c.Request.Context(), callerOf(c), query)
}

// getBatch describes one batch.
//
//	@ID				getBatch
//	@Summary		Read a batch's record, with its edits and rows
//	@Description	With Accept: text/event-stream it sends "progress" events while a job runs, then "done" with the batch, or "error" with a Failure.
//	@Tags			bulk
//	@Param			batch	path		string	true	"The batch's id."
//	@Success		200		{object}	Reply[bulk.Batch]
//	@Failure		default	{object}	Failure
//	@Security		Bearer
//	@Router			/k8s/bulk/batches/{batch} [get]
func (s *Server) getBatch(c *gin.Context) {
	var reader *bulk.Reader
	err := readQuery(c, &struct{}{})
	if err == nil {
		reader, err = s.Bulk.Open(c.Request.Context(), callerOf(c), param(c, "batch"))
	}
	switch {
	case err != nil:
		s.fail(c, err)
	case wantsEvents(c):
		ctx, cancel := s.untilStopping(c)
		defer cancel()
		if err := s.followBatch(ctx, c, reader); err != nil && ctx.Err() == nil {
			_ = sendEvent(c, "error", failureOf(err)) // the stream ends either way
		}
	default:
		s.answer(func(c *gin.Context) (any, error) { return reader.Batch(c.Request.Context()), nil })(c)
	}
}

func (s *Server) followBatch(ctx context.Context, c *gin.Context, reader *bulk.Reader) error {
	stream, signedIn := beginProgress(c), s.stillSignedIn(c)
	for reader.Running() {
		if err := cmp.Or(stream.send(reader.Progress()), reader.Next(ctx), signedIn()); err != nil {
			return err
		}
	}
	return stream.end(reader.Progress(), reader.Batch(ctx))
}

// cancelBatch stops a job.
//
//	@ID			cancelBatch
//	@Summary	Stop a batch's job, on whichever replica it runs; writes under way finish
//	@Tags		bulk
//	@Param		batch	path		string	true	"The batch's id."
//	@Success	200		{object}	Reply[bulk.Batch]
//	@Failure	default	{object}	Failure
//	@Security	Bearer
//	@Router		/k8s/bulk/batches/{batch}/cancel [post]
func (s *Server) cancelBatch(c *gin.Context) (any, error) {
	if err := readRequest(c, maxBody, &struct{}{}, &struct{}{}); err != nil {
		return nil, err
	}
	return s.Bulk.Cancel(c.Request.Context(), callerOf(c), param(c, "batch"))
}
