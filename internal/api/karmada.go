package api

import (
	"github.com/gin-gonic/gin"

	"berth/internal/karmada"
	"berth/internal/preview"
	"berth/internal/rename"
)

// MemberQuery holds the parameters of the list of members.
type MemberQuery struct {
	// The most templates to list for each member.
	Limit *int `json:"limit" minimum:"0" maximum:"10000" default:"200"`
}

// listMembers lists a control plane's members.
//
//	@ID			listMembers
//	@Summary	List the members of a Karmada control plane, and what is placed on each
//	@Tags		karmada
//	@Param		cluster	path		string		true	"The context's name."
//	@Param		query	query		MemberQuery	false	"options"
//	@Success	200		{object}	Reply[Rows[karmada.Member]]
//	@Failure	default	{object}	Failure
//	@Security	Bearer
//	@Router		/k8s/cluster/{cluster}/karmada/members [get]
func (s *Server) listMembers(c *gin.Context) (any, error) {
	ctx, caller, query := c.Request.Context(), callerOf(c), MemberQuery{Limit: new(preview.DefaultLimit)}
	cluster, err := s.clusterOf(c, &query)
	if err != nil {
		return nil, err
	}
	if err := preview.CheckLimit(*query.Limit); err != nil {
		return nil, err
	}
	client, err := karmada.Connect(ctx, cluster, caller)
	if err != nil {
		return nil, err
	}
	members, err := client.Members(ctx, s.Clusters.Statuses(ctx, caller), *query.Limit)
	rename.Mark(ctx, client, members)
	return rowsOf(members), cluster.Explain(caller, err)
}

// PolicyQuery holds the parameters of the list of policies.
type PolicyQuery struct {
	// Only this namespace's policies, without the cluster-scoped ones.
	Namespace string `json:"ns"`
}

// listPolicies lists a control plane's propagation policies.
//
//	@ID			listPolicies
//	@Summary	List the propagation policies of a Karmada control plane
//	@Tags		karmada
//	@Param		cluster	path		string		true	"The context's name."
//	@Param		query	query		PolicyQuery	false	"options"
//	@Success	200		{object}	Reply[Rows[karmada.PolicySummary]]
//	@Failure	default	{object}	Failure
//	@Security	Bearer
//	@Router		/k8s/cluster/{cluster}/karmada/policies [get]
func (s *Server) listPolicies(c *gin.Context) (any, error) {
	var query PolicyQuery
	cluster, err := s.clusterOf(c, &query)
	if err != nil {
		return nil, err
	}
	client, err := karmada.Connect(c.Request.Context(), cluster, callerOf(c))
	if err != nil {
		return nil, err
	}
	policies, err := client.Policies(c.Request.Context(), query.Namespace)
	return rowsOf(policies), cluster.Explain(callerOf(c), err)
}
