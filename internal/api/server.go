// Package api is Berth's HTTP interface: routes, their Swagger annotations, and the one place where an
// error becomes a status. It holds no scheduling logic.
//
//	@title						Berth
//	@version					1
//	@description				Edit how Kubernetes workloads are scheduled, and see where their pods will land first.
//	@BasePath					/
//	@accept						json
//	@produce					json
//	@securityDefinitions.apikey	Bearer
//	@in							header
//	@name						Authorization
//	@description				"Bearer ", then a token from berth token or from /auth/login.
package api

import (
	"fmt"
	"io"
	"log/slog"
	"runtime/debug"

	"github.com/gin-gonic/gin"

	"berth/internal/auth"
	"berth/internal/bulk"
	"berth/internal/check"
	"berth/internal/config"
	"berth/internal/editor"
	"berth/internal/findings"
	"berth/internal/inventory"
	"berth/internal/k8s"
	"berth/internal/metrics"
	"berth/internal/problem"
	"berth/internal/quota"
)

// A Server holds what the routes need.
type Server struct {
	Config    *config.File
	Auth      *auth.Service
	Clusters  *k8s.Registry
	Editor    *editor.Editor
	Workloads *inventory.Workloads
	Findings  *findings.Service
	Check     *check.Service
	Bulk      *bulk.Service
	Log       *slog.Logger
	Metrics   *metrics.Metrics
	// NoTimeout lifts requestTimeout, for a command whose user waits.
	NoTimeout bool
	// Draining closes when Berth is told to stop. Stopping closes when it takes no more requests, and ends the streams.
	Draining, Stopping <-chan struct{}

	bodies, signIns, streams, snapshots quota.Counter
}

// Handler builds the router.
func (s *Server) Handler() (*gin.Engine, error) {
	gin.SetMode(gin.ReleaseMode)
	engine := gin.New()
	// A cluster's name can hold slashes, pluses and percent signs, so segments are unescaped once, by param.
	engine.UseEscapedPath, engine.UnescapePathValues = true, false
	engine.RedirectTrailingSlash = false
	if err := engine.SetTrustedProxies(s.Config.Current().TrustedProxies); err != nil {
		return nil, fmt.Errorf("trustedProxies: %w", err)
	}
	engine.Use(s.measure(), gin.CustomRecoveryWithWriter(io.Discard, s.recovered), s.meterBody, s.limitTime())
	engine.NoRoute(s.servePage, s.noRoute)
	s.routes(engine.Group(s.Config.Current().BasePath))
	return engine, nil
}

func (s *Server) recovered(c *gin.Context, cause any) {
	s.Log.Error("panic", "route", c.FullPath(), "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
	s.fail(c, problem.New(problem.Internal, "Berth failed on this request; its log has the details"))
}
