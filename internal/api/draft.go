package api

import (
	"github.com/gin-gonic/gin"

	"berth/internal/patch"
)

// DraftQuery holds the parameters of a rebase.
type DraftQuery struct {
	// A write's resourceVersion. The object is read no older than it.
	After string `json:"after"`
}

// draftScheduling tidies a draft and rebases it. The draft lives with the caller.
//
//	@ID			draftScheduling
//	@Summary	Rebase a draft on the object as it is now, and list its rows and conflicts
//	@Tags		scheduling
//	@Param		target	path		editor.Target	true	"object"
//	@Param		query	query		DraftQuery		false	"options"
//	@Param		body	body		patch.Draft		true	"draft"
//	@Success	200		{object}	Reply[patch.Rebased]
//	@Failure	default	{object}	Failure
//	@Security	Bearer
//	@Router		/k8s/cluster/{cluster}/{kind}/group/{group}/version/{version}/draft_scheduling/ns/{ns}/name/{name} [post]
func (s *Server) draftScheduling(c *gin.Context) (any, error) {
	var query DraftQuery
	var draft patch.Draft
	if err := readRequest(c, maxBody, &query, &draft); err != nil {
		return nil, err
	}
	return s.Editor.Rebase(c.Request.Context(), callerOf(c), targetOf(c), draft, query.After)
}
