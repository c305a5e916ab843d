package api

import (
	"net/http"

	"github.com/gin-gonic/gin"

	"berth/internal/editor"
	"berth/internal/patch"
	"berth/internal/problem"
)

//go:generate go run ./annotate

type action struct {
	method string
	serve  gin.HandlerFunc
}

func (s *Server) actions() map[string]action {
	actions := map[string]action{
		"get_scheduling":     {http.MethodGet, s.answer(s.getScheduling)},
		"edit_scheduling":    {http.MethodPost, s.answer(s.editScheduling)},
		"copy_scheduling":    {http.MethodGet, s.answer(s.copyScheduling)},
		"preview_scheduling": {http.MethodPost, s.answer(s.previewScheduling)},
		"draft_scheduling":   {http.MethodPost, s.answer(s.draftScheduling)},
		"list_history":       {http.MethodGet, s.answer(s.listHistory)},
		"list_presets":       {http.MethodGet, s.answer(s.listObjectPresets)},
		"undo_scheduling":    {http.MethodPost, s.answer(s.undoScheduling)},
	}
	for _, section := range patch.Sections() {
		actions["list_"+section.Name] = action{http.MethodGet, s.answer(s.listSection(section))}
		for _, verb := range []string{patch.Add, patch.Update, patch.Delete} {
			actions[verb+"_"+section.Name] = action{http.MethodPost, s.answer(s.editSection(verb, section))}
		}
	}
	return actions
}

// objectActions serves every action on one object.
func (s *Server) objectActions() gin.HandlerFunc {
	actions := s.actions()
	return func(c *gin.Context) {
		name := param(c, "action")
		switch chosen, known := actions[name]; {
		case !known:
			s.fail(c, problem.New(problem.NotFound, "there is no action %.80q; /swagger/index.html lists them", name))
		case chosen.method != c.Request.Method:
			c.Header("Allow", chosen.method)
			s.failWith(c, http.StatusMethodNotAllowed, problem.New(problem.BadRequest, "%s takes the method %s", name, chosen.method))
		default:
			chosen.serve(c)
		}
	}
}

func targetOf(c *gin.Context) editor.Target {
	return editor.Target{
		Cluster: param(c, "cluster"), Group: param(c, "group"), Version: param(c, "version"),
		Kind: param(c, "kind"), Namespace: param(c, "ns"), Name: param(c, "name"),
	}
}
