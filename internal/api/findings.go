package api

import (
	"net/http"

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
func (s *Server) listFindings(c *gin.Context) {
	var query findings.ClusterQuery
	cluster, err := s.clusterOf(c, &query)
	if err != nil {
		s.fail(c, err)
		return
	}
	list, err := s.Findings.List(c.Request.Context(), cluster, callerOf(c), query)
	if err != nil {
		s.fail(c, err)
		return
	}
	s.sendFindings(c, query.Format, list, list)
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
func (s *Server) listFleetFindings(c *gin.Context) {
	var query findings.Query
	if err := readQuery(c, &query); err != nil {
		s.fail(c, err)
		return
	}
	list, err := s.Findings.ListAll(c.Request.Context(), callerOf(c), query)
	if err != nil {
		s.fail(c, err)
		return
	}
	s.sendFindings(c, query.Format, list, list)
}

// sendFindings sends the list as a file, or else the data that holds it.
func (s *Server) sendFindings(c *gin.Context, format findings.Format, list *findings.List, data any) {
	switch {
	case format.Is(findings.CSV):
		c.Header("Content-Disposition", `attachment; filename="berth-findings.csv"`)
		sendAs(c, http.StatusOK, []string{"text/csv; charset=utf-8"}, list.CSV(param(c, "cluster"), languageOf(c)))
	case format.Is(findings.SARIF):
		body, err := encode(c, list.SARIF(s.Editor.Version, param(c, "cluster"), languageOf(c)))
		if err != nil {
			s.fail(c, err)
			return
		}
		sendAs(c, http.StatusOK, []string{"application/sarif+json"}, body)
	default:
		s.answer(func(*gin.Context) (any, error) { return data, nil })(c)
	}
}
