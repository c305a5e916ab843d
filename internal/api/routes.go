package api

import (
	"strings"

	"github.com/gin-gonic/gin"

	"berth/internal/i18n"
	"berth/internal/problem"
)

const objectRoute = "/:kind/group/:group/version/:version/:action/ns/:ns/name/:name"

func (s *Server) routes(root *gin.RouterGroup) {
	root.GET("/healthz", health)
	root.GET("/readyz", s.ready)
	root.GET("/metrics", s.showMetrics)
	root.GET("/swagger/*file", swaggerFiles(root.BasePath()))
	s.assetRoutes(root)
	s.signInRoutes(root.Group("/auth"))

	k8s := root.Group("/k8s", s.authenticate)
	k8s.GET("/clusters", s.answer(s.listClusters))
	k8s.GET("/findings", s.listFleetFindings)
	k8s.GET("/presets", s.answer(s.listPresets))
	k8s.POST("/presets/:name/expand", s.answer(s.expandPreset))
	s.bulkRoutes(k8s.Group("/bulk", longRunning))

	cluster := k8s.Group("/cluster/:cluster")
	cluster.GET("/kinds", s.answer(s.listKinds))
	cluster.GET("/namespaces", s.answer(s.listNamespaces))
	cluster.GET("/workloads", s.answer(s.listWorkloads))
	cluster.GET("/findings", ifTimedOut(i18n.T("ask about fewer namespaces")), s.listFindings)
	cluster.GET("/edits", s.answer(s.listEdits))
	cluster.GET("/events", longRunning, s.limitStreams, s.streamEvents)
	cluster.GET("/snapshot", longRunning, s.streamSnapshot)
	cluster.GET("/nodes", s.answer(s.listNodes))
	cluster.GET("/nodes/groups", s.answer(s.groupNodes))
	cluster.GET("/suggestions", s.answer(s.listSuggestions))
	cluster.POST("/whatif", ifTimedOut(i18n.T("ask about fewer nodes")), s.answer(s.whatIf))
	cluster.POST("/check", ifTimedOut(i18n.T("send fewer manifests")), s.checkManifests)
	cluster.GET("/karmada/members", s.answer(s.listMembers))
	cluster.GET("/karmada/policies", s.answer(s.listPolicies))
	cluster.GET("/karmada/members/:name/rename", s.answer(s.getRename))
	cluster.POST("/karmada/members/:name/rename", longRunning, s.answer(s.renameMember))
	cluster.POST("/karmada/members/:name/rename/rollback", longRunning, s.answer(s.rollBackRename))
	objectActions := s.objectActions()
	cluster.GET(objectRoute, objectActions)
	cluster.POST(objectRoute, objectActions)
}

func (s *Server) noRoute(c *gin.Context) {
	if strings.HasPrefix(c.Request.URL.Path, s.Config.Current().BasePath+"/k8s/") {
		if s.authenticate(c); c.IsAborted() {
			return
		}
	}
	s.fail(c, problem.New(problem.NotFound,
		"there is no route %s %.200s; /swagger/index.html lists them, and a slash in a cluster's name is written %%2F", c.Request.Method, c.Request.URL.Path))
}
