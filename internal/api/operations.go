package api

import (
	"net/http"

	"github.com/gin-gonic/gin"
)

// health answers while the process runs.
//
//	@ID			health
//	@Summary	Say that the process is alive
//	@Tags		service
//	@Produce	plain
//	@Success	200	{string}	string
//	@Router		/healthz [get]
func health(c *gin.Context) { c.String(http.StatusOK, "ok\n") }

// ready ignores the clusters: every replica would lose the same one, and the others are still served.
//
//	@ID			ready
//	@Summary	Say whether this replica should be sent requests
//	@Tags		service
//	@Produce	plain
//	@Success	200	{string}	string
//	@Failure	503	{string}	string
//	@Router		/readyz [get]
func (s *Server) ready(c *gin.Context) {
	select {
	case <-s.Draining:
		c.String(http.StatusServiceUnavailable, "stopping\n")
	default:
		health(c)
	}
}

// showMetrics serves Prometheus.
//
//	@ID			metrics
//	@Summary	Give metrics in the Prometheus text format
//	@Tags		service
//	@Produce	plain
//	@Success	200	{string}	string
//	@Router		/metrics [get]
func (s *Server) showMetrics(c *gin.Context) { s.Metrics.ServeHTTP(c.Writer, c.Request) }

// measure names a request by its route's pattern or its action, never by anything else that the caller typed.
func (s *Server) measure() gin.HandlerFunc {
	actions, basePath := s.actions(), s.Config.Current().BasePath
	return func(c *gin.Context) {
		route := "other"
		if _, known := actions[c.Param("action")]; known {
			route = c.Param("action")
		} else if pattern := c.FullPath(); pattern != "" {
			route = pattern[len(basePath):]
		}
		began := s.Metrics.Begin()
		c.Next()
		s.Metrics.End(route, c.Writer.Status(), began)
	}
}
