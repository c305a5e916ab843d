package api

import (
	"github.com/gin-gonic/gin"

	"berth/internal/findings"
)

// listFindings gives one page of a cluster's findings.
//
//	@ID			listFindings
//	@Summary	List what is at risk among a cluster's workloads, with fixes
//	@Tags		scheduling
//	@Param		cluster	path		string					true	"The context's name."
//	@Param		query	query		findings.ClusterQuery	false	"filters"
//	@Success	200		{object}	Reply[findings.List]
//	@Failure	default	{object}	Failure
//	@Security	Bearer
//	@Router		/k8s/cluster/{cluster}/findings [get]
func (s *Server) listFindings(c *gin.Context) (any, error) {
	var query findings.ClusterQuery
	_, err := s.clusterOf(c, &query)
	return findings.List{}, err
}

// listFleetFindings gives one page of the findings of all clusters.
//
//	@ID			listFleetFindings
//	@Summary	List what is at risk in all the clusters that the caller may use
//	@Tags		scheduling
//	@Param		query	query		findings.Query	false	"filters"
//	@Success	200		{object}	Reply[findings.List]
//	@Failure	default	{object}	Failure
//	@Security	Bearer
//	@Router		/k8s/findings [get]
func (s *Server) listFleetFindings(c *gin.Context) (any, error) {
	var query findings.Query
	return findings.List{}, readQuery(c, &query)
}
