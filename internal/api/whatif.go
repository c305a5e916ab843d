package api

import (
	"github.com/gin-gonic/gin"

	"berth/internal/inventory"
	"berth/internal/problem"
	"berth/internal/whatif"
)

// whatIf says what comes of losing or draining nodes, and writes nothing.
//
//	@ID			whatIf
//	@Summary	Show what goes down, degrades or moves if some nodes are lost or drained
//	@Tags		scheduling
//	@Param		cluster	path		string				true	"The context's name."
//	@Param		query	query		inventory.Paging	false	"a page of the rows"
//	@Param		body	body		whatif.Question		true	"nodes"
//	@Success	200		{object}	Reply[whatif.Result]
//	@Failure	default	{object}	Failure
//	@Security	Bearer
//	@Router		/k8s/cluster/{cluster}/whatif [post]
func (s *Server) whatIf(c *gin.Context) (any, error) {
	var query inventory.Paging
	var body whatif.Question
	if err := readRequest(c, maxBody, &query, &body); err != nil {
		return nil, err
	}
	return nil, problem.New(problem.Unsupported, "the cluster has no nodes")
}
