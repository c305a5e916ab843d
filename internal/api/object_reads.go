package api

import (
	"strconv"

	"github.com/gin-gonic/gin"

	"berth/internal/editor"
	"berth/internal/patch"
)

// ReadQuery holds the parameters of a read.
type ReadQuery struct {
	// One of several pod templates, or * for all of them.
	Template string `json:"template"`
	// A write's resourceVersion. The answer is no older than it.
	After string `json:"after"`
}

func (s *Server) open(c *gin.Context) (view *editor.View, template string, err error) {
	var query ReadQuery
	if err := readQuery(c, &query); err != nil {
		return nil, "", err
	}
	view, err = s.Editor.Open(c.Request.Context(), callerOf(c), targetOf(c), query.After)
	return view, query.Template, err
}

// remembered encodes a reply once for each state of an object. Open has already checked the caller's right to it.
func remembered(c *gin.Context, view *editor.View, key string, build func() (any, error)) (any, error) {
	body, err := view.Memo(string(languageOf(c))+" "+key, func() ([]byte, error) {
		data, err := build()
		if err != nil {
			return nil, err
		}
		return success(c, data)
	})
	return encoded(body), err
}

func (s *Server) listSection(section *patch.Section) handler {
	return func(c *gin.Context) (any, error) {
		view, template, err := s.open(c)
		if err != nil {
			return nil, err
		}
		return remembered(c, view, section.Name+" "+template, func() (any, error) { return view.List(section, template) })
	}
}

// getScheduling describes one object.
//
//	@ID			getScheduling
//	@Summary	Read every section of an object, and what can be edited
//	@Tags		scheduling
//	@Param		target	path		editor.Target	true	"object"
//	@Param		query	query		ReadQuery		false	"options"
//	@Success	200		{object}	Reply[editor.Scheduling]
//	@Failure	default	{object}	Failure
//	@Security	Bearer
//	@Router		/k8s/cluster/{cluster}/{kind}/group/{group}/version/{version}/get_scheduling/ns/{ns}/name/{name} [get]
func (s *Server) getScheduling(c *gin.Context) (any, error) {
	view, template, err := s.open(c)
	if err != nil {
		return nil, err
	}
	mayWrite, err := view.MayWrite(c.Request.Context())
	if err != nil {
		return nil, err
	}
	return remembered(c, view, strconv.FormatBool(mayWrite)+" "+template, func() (any, error) { return view.Scheduling(template, mayWrite) })
}

// listHistory lists an object's last edits.
//
//	@ID			listHistory
//	@Summary	List an object's last edits, newest first
//	@Tags		history
//	@Param		target	path		editor.Target	true	"object"
//	@Param		query	query		ReadQuery		false	"options"
//	@Success	200		{object}	Reply[editor.Listing[editor.HistoryRow]]
//	@Failure	default	{object}	Failure
//	@Security	Bearer
//	@Router		/k8s/cluster/{cluster}/{kind}/group/{group}/version/{version}/list_history/ns/{ns}/name/{name} [get]
func (s *Server) listHistory(c *gin.Context) (any, error) {
	view, _, err := s.open(c)
	if err != nil {
		return nil, err
	}
	return view.History(), nil
}
