package api

import (
	"github.com/gin-gonic/gin"

	"berth/internal/inventory"
)

// listEdits gives one page of a cluster's recent edits.
//
//	@ID			listEdits
//	@Summary	List the recent edits of all objects, newest first
//	@Tags		history
//	@Param		cluster	path		string				true	"The context's name."
//	@Param		query	query		inventory.EditQuery	false	"filters"
//	@Success	200		{object}	Reply[inventory.EditList]
//	@Failure	default	{object}	Failure
//	@Security	Bearer
//	@Router		/k8s/cluster/{cluster}/edits [get]
func (s *Server) listEdits(c *gin.Context) (any, error) {
	var query inventory.EditQuery
	cluster, err := s.clusterOf(c, &query)
	if err != nil {
		return nil, err
	}
	return s.Workloads.Edits(c.Request.Context(), cluster, callerOf(c), query)
}
