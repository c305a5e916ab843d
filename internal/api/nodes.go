package api

import (
	"github.com/gin-gonic/gin"

	"berth/internal/inventory"
	"berth/internal/source/live"
)

// sourceOf reads the query into a struct, and finds the nodes and pods of the cluster that the path names.
func (s *Server) sourceOf(c *gin.Context, query any) (*live.Source, error) {
	cluster, err := s.clusterOf(c, query)
	if err != nil {
		return nil, err
	}
	return s.Editor.Source(cluster, callerOf(c)), nil
}

// listNodes gives one page of nodes.
//
//	@ID			listNodes
//	@Summary	Search and page the nodes, with their labels, taints and free room
//	@Tags		inventory
//	@Param		cluster	path		string				true	"The context's name."
//	@Param		query	query		inventory.NodeQuery	false	"filters"
//	@Success	200		{object}	Reply[inventory.NodeList]
//	@Failure	default	{object}	Failure
//	@Security	Bearer
//	@Router		/k8s/cluster/{cluster}/nodes [get]
func (s *Server) listNodes(c *gin.Context) (any, error) {
	var query inventory.NodeQuery
	src, err := s.sourceOf(c, &query)
	if err != nil {
		return nil, err
	}
	return inventory.Nodes(c.Request.Context(), src, query)
}

// groupNodes names every node, by its value for one label.
//
//	@ID			groupNodes
//	@Summary	List the names of all nodes, grouped by a label
//	@Tags		inventory
//	@Param		cluster	path		string					true	"The context's name."
//	@Param		query	query		inventory.GroupQuery	false	"label"
//	@Success	200		{object}	Reply[Rows[inventory.NodeGroup]]
//	@Failure	default	{object}	Failure
//	@Security	Bearer
//	@Router		/k8s/cluster/{cluster}/nodes/groups [get]
func (s *Server) groupNodes(c *gin.Context) (any, error) {
	var query inventory.GroupQuery
	src, err := s.sourceOf(c, &query)
	if err != nil {
		return nil, err
	}
	groups, err := inventory.NodeGroups(c.Request.Context(), src, query)
	return rowsOf[inventory.NodeGroup](groups), err
}

// listSuggestions lists what rules can refer to.
//
//	@ID			listSuggestions
//	@Summary	List the cluster's labels, taints, topology keys, pools and classes
//	@Tags		inventory
//	@Param		cluster	path		string	true	"The context's name."
//	@Success	200		{object}	Reply[inventory.Suggestions]
//	@Failure	default	{object}	Failure
//	@Security	Bearer
//	@Router		/k8s/cluster/{cluster}/suggestions [get]
func (s *Server) listSuggestions(c *gin.Context) (any, error) {
	src, err := s.sourceOf(c, &struct{}{})
	if err != nil {
		return nil, err
	}
	return inventory.Suggest(c.Request.Context(), src)
}
