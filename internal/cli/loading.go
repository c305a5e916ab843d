package cli

import (
	"net/url"

	"github.com/go-json-experiment/json/jsontext"

	"berth/internal/api"
	"berth/internal/client"
	"berth/internal/editor"
	"berth/internal/k8s"
	"berth/internal/patch"
)

// asKubeconfig is the caller in this process.
var asKubeconfig = k8s.Caller{AsKubeconfig: true}

// preload starts this process's caches together. The command's own request meets whatever goes wrong.
func (s *session) preload(controllers bool) {
	if s.server == nil {
		return
	}
	for _, name := range s.server.Clusters.Names(asKubeconfig) {
		cluster, err := s.server.Clusters.Cluster(asKubeconfig, name)
		if err != nil {
			continue
		}
		source := s.server.Editor.Source(cluster, asKubeconfig)
		if source.Preload(); controllers {
			go source.PreloadControllers(s.ctx)
		}
	}
}

// loadAhead has the nodes and pods loaded, while a command still finds out what it is asked about.
func (s *session) loadAhead() {
	s.preload(false)
	s.loading.Go(func() {
		_, _ = s.client.Data(s.ctx, client.Request{Path: s.path("nodes"), Query: query("perPage", 1)})
	})
}

// preview waits for loadAhead: a preview of a cluster that is still loading would only say that placement is unknown.
func (s *session) preview(t editor.Target, options url.Values, edits []patch.Edit) (*editor.PreviewResult, jsontext.Value, error) {
	line := s.wait()
	s.loading.Wait()
	line.stop()
	return call[editor.PreviewResult](s, client.Request{Path: actionPath(t, "preview_scheduling"), Query: options, Body: api.Edits{Edits: edits}})
}
