package api

import (
	"strings"

	"github.com/gin-gonic/gin"

	"berth/internal/editor"
	"berth/internal/patch"
)

// CopyQuery holds the parameters of copy_scheduling.
type CopyQuery struct {
	// One of several pod templates.
	Template string `json:"template"`
	// Section names, with commas. The default is every section of the pod template that holds a rule.
	Sections string `json:"sections"`
	// Make edits that remove a target's own rules in those sections first.
	Replace bool `json:"replace"`
}

// copyScheduling turns an object's rules into edits for others.
//
//	@ID			copyScheduling
//	@Summary	Give a workload's rules as edits, for a bulk plan
//	@Tags		bulk
//	@Param		target	path		editor.Target	true	"object"
//	@Param		query	query		CopyQuery		false	"options"
//	@Success	200		{object}	Reply[Edits]
//	@Failure	default	{object}	Failure
//	@Security	Bearer
//	@Router		/k8s/cluster/{cluster}/{kind}/group/{group}/version/{version}/copy_scheduling/ns/{ns}/name/{name} [get]
func (s *Server) copyScheduling(c *gin.Context) (any, error) {
	var query CopyQuery
	if err := readQuery(c, &query); err != nil {
		return nil, err
	}
	view, err := s.Editor.Open(c.Request.Context(), callerOf(c), targetOf(c), "")
	if err != nil {
		return nil, err
	}
	return copyFrom(view, query)
}

func copyFrom(view *editor.View, query CopyQuery) (Edits, error) {
	how := patch.Copy{Sections: strings.Fields(strings.ReplaceAll(query.Sections, ",", " ")), Replace: query.Replace}
	edits, err := how.Edits(view.Object(), query.Template)
	return Edits{Edits: edits}, err
}
