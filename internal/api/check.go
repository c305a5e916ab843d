package api

import (
	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"berth/internal/check"
	"berth/internal/manifest"
)

// maxManifests has room for a large chart with its CRDs.
const maxManifests = 16 << 20

// checkManifests says what applying manifests would bring, and writes nothing.
//
//	@ID				checkManifests
//	@Summary		List the findings that applying some manifests together would bring
//	@Description	The body may also be the manifests themselves, as YAML or JSON.
//	@Tags			scheduling
//	@Param			cluster	path		string			true	"The context's name."
//	@Param			query	query		check.Query		false	"options"
//	@Param			body	body		check.Request	true	"The manifests."
//	@Success		200		{object}	Reply[check.Result]
//	@Failure		default	{object}	Failure
//	@Security		Bearer
//	@Router			/k8s/cluster/{cluster}/check [post]
func (s *Server) checkManifests(c *gin.Context) {
	var query check.Query
	cluster, err := s.clusterOf(c, &query)
	var files []manifest.File
	if err == nil {
		files, err = readManifests(c)
	}
	var result *check.Result
	if err == nil {
		result, err = s.Check.Check(c.Request.Context(), cluster, callerOf(c), files, query)
	}
	if err != nil {
		s.fail(c, err)
		return
	}
	s.sendFindings(c, query.Format, &result.List, result)
}

func readManifests(c *gin.Context) ([]manifest.File, error) {
	body, err := readBytes(c, maxManifests)
	if err != nil {
		return nil, err
	}
	var top struct {
		Kind  string         `json:"kind"`
		Files jsontext.Value `json:"files"`
	}
	if json.Unmarshal(trimmed(body), &top) != nil || top.Files == nil || top.Kind != "" {
		return []manifest.File{manifest.NewFile("<body>", body)}, nil
	}
	var request check.Request
	err = decodeBody(body, &request)
	return request.Files, err
}
