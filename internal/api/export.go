package api

import (
	"github.com/gin-gonic/gin"

	"berth/internal/bulk"
)

// exportBulk writes a change down.
//
//	@ID			exportBulk
//	@Summary	Give a plan, or one workload's draft, as kubectl lines or Kustomize patches; writes nothing
//	@Tags		bulk
//	@Param		body	body		bulk.ExportRequest	true	"targets and edits"
//	@Success	200		{object}	Reply[bulk.Export]
//	@Failure	default	{object}	Failure
//	@Security	Bearer
//	@Router		/k8s/bulk/export [post]
func (s *Server) exportBulk(c *gin.Context) { s.answer(s.export)(c) }

func (s *Server) export(c *gin.Context) (any, error) {
	var body bulk.ExportRequest
	if err := readRequest(c, maxBulkBody, &struct{}{}, &body); err != nil {
		return nil, err
	}
	return s.Bulk.Export(c.Request.Context(), callerOf(c), body)
}
