package api

import (
	"cmp"

	"github.com/gin-gonic/gin"

	"berth/internal/inventory"
	"berth/internal/k8s"
	"berth/internal/problem"
	"berth/internal/source"
	"berth/internal/whatif"
)

type whatIfQuery struct {
	// Keeps the rows that have this in their namespace/name. The summary and the counts by verdict are still of all.
	Search string `json:"q,omitzero" form:"q"`
	inventory.Paging
}

// whatIf says what comes of losing or draining nodes, and writes nothing.
//
//	@ID			whatIf
//	@Summary	Show what goes down, degrades or moves if some nodes are lost or drained
//	@Tags		scheduling
//	@Param		cluster	path		string				true	"The context's name."
//	@Param		query	query		whatIfQuery			false	"a page of the rows"
//	@Param		body	body		whatif.Question		true	"nodes"
//	@Success	200		{object}	Reply[whatif.Result]
//	@Failure	default	{object}	Failure
//	@Security	Bearer
//	@Router		/k8s/cluster/{cluster}/whatif [post]
func (s *Server) whatIf(c *gin.Context) (any, error) {
	var query whatIfQuery
	var body whatif.Question
	if err := readRequest(c, maxBody, &query, &body); err != nil {
		return nil, err
	}
	if err := query.Check(); err != nil {
		return nil, err
	}
	cluster, err := s.Clusters.Cluster(callerOf(c), param(c, "cluster"))
	if err != nil {
		return nil, err
	}
	if why := cluster.Lacks(source.Pods.GroupResource()); !why.IsZero() {
		return nil, problem.New(problem.NotFound, "a what-if needs the pods of all namespaces, and %s", why)
	}
	ctx, done := cluster.UntilLost(c.Request.Context())
	defer done()
	src, options := s.Editor.Source(cluster, callerOf(c)), whatif.Options{Context: cluster.Name(), Search: query.Search}
	options.First, options.Rows = query.Window()
	result, err := whatif.Ask(ctx, src, body, options)
	return result, cmp.Or(k8s.Lost(ctx), err, src.Outage())
}
