package api

import (
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"

	"berth/internal/bulk"
)

const zipType = "application/zip"

// exportBulk writes a change down.
//
//	@ID				exportBulk
//	@Summary		Give a plan, or one workload's draft, as kubectl lines, Kustomize patches or Helm values; writes nothing
//	@Description	With Accept: application/zip it answers with one archive of the files.
//	@Tags			bulk
//	@Param			body	body		bulk.ExportRequest	true	"targets and edits"
//	@Success		200		{object}	Reply[bulk.Export]
//	@Failure		default	{object}	Failure
//	@Security		Bearer
//	@Router			/k8s/bulk/export [post]
func (s *Server) exportBulk(c *gin.Context) {
	exported, err := s.export(c)
	if err != nil || !strings.Contains(c.GetHeader("Accept"), zipType) {
		s.answer(func(*gin.Context) (any, error) { return exported, err })(c)
		return
	}
	archive, err := exported.Archive()
	if err != nil {
		s.fail(c, err)
		return
	}
	c.Header("Content-Disposition", `attachment; filename="berth-export.zip"`)
	sendAs(c, http.StatusOK, []string{zipType}, archive)
}

func (s *Server) export(c *gin.Context) (*bulk.Export, error) {
	var body bulk.ExportRequest
	if err := readRequest(c, maxBulkBody, &struct{}{}, &body); err != nil {
		return nil, err
	}
	return s.Bulk.Export(c.Request.Context(), callerOf(c), body)
}
