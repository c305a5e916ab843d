package api

import (
	"cmp"

	"github.com/gin-gonic/gin"

	"berth/internal/patch"
	"berth/internal/presets"
)

// listPresets lists the built-in presets and the operator's.
//
//	@ID			listPresets
//	@Summary	List the presets
//	@Tags		presets
//	@Success	200		{object}	Reply[Rows[presets.Preset]]
//	@Failure	default	{object}	Failure
//	@Security	Bearer
//	@Router		/k8s/presets [get]
func (s *Server) listPresets(*gin.Context) (any, error) {
	return rowsOf(presets.List(s.Config.Current().Presets)), nil
}

// listObjectPresets lists the presets that can apply to one object.
//
//	@ID			listObjectPresets
//	@Summary	List the presets that an object can take
//	@Tags		presets
//	@Param		target	path		editor.Target	true	"object"
//	@Param		query	query		ReadQuery		false	"options"
//	@Success	200		{object}	Reply[Rows[presets.Preset]]
//	@Failure	default	{object}	Failure
//	@Security	Bearer
//	@Router		/k8s/cluster/{cluster}/{kind}/group/{group}/version/{version}/list_presets/ns/{ns}/name/{name} [get]
func (s *Server) listObjectPresets(c *gin.Context) (any, error) {
	view, template, err := s.open(c)
	if err != nil {
		return nil, err
	}
	return rowsOf(presets.ListFor(s.Config.Current().Presets, view.Object(), cmp.Or(template, patch.AllTemplates))), nil
}

// PresetInput holds the values of a preset's parameters, by name.
type PresetInput struct {
	Parameters map[string]string `json:"parameters,omitzero"`
} // @name PresetInput

// expandPreset fills in a preset.
//
//	@ID			expandPreset
//	@Summary	Turn a preset into plain edits; writes nothing
//	@Tags		presets
//	@Param		name	path		string		true	"preset"
//	@Param		body	body		PresetInput	true	"parameters"
//	@Success	200		{object}	Reply[Edits]
//	@Failure	default	{object}	Failure
//	@Security	Bearer
//	@Router		/k8s/presets/{name}/expand [post]
func (s *Server) expandPreset(c *gin.Context) (any, error) {
	var body PresetInput
	if err := readBody(c, maxBody, &body); err != nil {
		return nil, err
	}
	edits, err := presets.Expand(s.Config.Current().Presets, param(c, "name"), body.Parameters)
	return Edits{Edits: edits}, err
}
