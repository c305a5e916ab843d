package api

import (
	"github.com/gin-gonic/gin"

	"berth/internal/k8s"
)

// listClusters lists the contexts.
//
//	@ID			listClusters
//	@Summary	List the clusters and their health
//	@Tags		clusters
//	@Success	200		{object}	Reply[Rows[k8s.Status]]
//	@Failure	default	{object}	Failure
//	@Security	Bearer
//	@Router		/k8s/clusters [get]
func (s *Server) listClusters(c *gin.Context) (any, error) {
	return rowsOf[k8s.Status](s.Clusters.Statuses(c.Request.Context(), callerOf(c))), nil
}
