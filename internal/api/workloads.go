package api

import (
	"github.com/gin-gonic/gin"

	"berth/internal/inventory"
	"berth/internal/k8s"
)

// clusterOf reads the query into a struct, and finds the cluster that the path names.
func (s *Server) clusterOf(c *gin.Context, query any) (*k8s.Cluster, error) {
	if err := readQuery(c, query); err != nil {
		return nil, err
	}
	return s.Clusters.Cluster(callerOf(c), param(c, "cluster"))
}

// listKinds lists what can be edited.
//
//	@ID			listKinds
//	@Summary	List the editable kinds that a cluster serves now
//	@Tags		inventory
//	@Param		cluster	path		string	true	"The context's name."
//	@Success	200		{object}	Reply[inventory.KindList]
//	@Failure	default	{object}	Failure
//	@Security	Bearer
//	@Router		/k8s/cluster/{cluster}/kinds [get]
func (s *Server) listKinds(c *gin.Context) (any, error) {
	cluster, err := s.clusterOf(c, &struct{}{})
	if err != nil {
		return nil, err
	}
	return s.Workloads.Kinds(c.Request.Context(), cluster, callerOf(c))
}

// listNamespaces lists the choices for the namespace filter.
//
//	@ID			listNamespaces
//	@Summary	List the namespaces that the caller may know of
//	@Tags		inventory
//	@Param		cluster	path		string	true	"The context's name."
//	@Success	200		{object}	Reply[inventory.NamespaceList]
//	@Failure	default	{object}	Failure
//	@Security	Bearer
//	@Router		/k8s/cluster/{cluster}/namespaces [get]
func (s *Server) listNamespaces(c *gin.Context) (any, error) {
	cluster, err := s.clusterOf(c, &struct{}{})
	if err != nil {
		return nil, err
	}
	return s.Workloads.Namespaces(c.Request.Context(), cluster, callerOf(c))
}

// listWorkloads gives one page of workloads.
//
//	@ID			listWorkloads
//	@Summary	Search, sort and page the workloads of every kind
//	@Tags		inventory
//	@Param		cluster	path		string					true	"The context's name."
//	@Param		query	query		inventory.WorkloadQuery	false	"filters"
//	@Success	200		{object}	Reply[inventory.WorkloadList]
//	@Failure	default	{object}	Failure
//	@Security	Bearer
//	@Router		/k8s/cluster/{cluster}/workloads [get]
func (s *Server) listWorkloads(c *gin.Context) (any, error) {
	var query inventory.WorkloadQuery
	cluster, err := s.clusterOf(c, &query)
	if err != nil {
		return nil, err
	}
	return s.Workloads.List(c.Request.Context(), cluster, callerOf(c), query)
}
