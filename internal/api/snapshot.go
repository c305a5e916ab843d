package api

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/gin-gonic/gin"
	utilnet "k8s.io/apimachinery/pkg/util/net"

	"berth/internal/problem"
	"berth/internal/snapshot"
)

type snapshotQuery struct {
	// yaml has a document for each object. json has a line for each, and reads back faster.
	Format string `json:"format,omitzero" form:"format" enums:"yaml,json" default:"yaml"`
}

var snapshotTypes = map[snapshot.Format][]string{snapshot.YAML: {"application/yaml"}, snapshot.JSON: {"application/x-ndjson"}}

// streamSnapshot writes a cluster down.
//
//	@ID				getSnapshot
//	@Summary		Give what placement needs of a cluster, for --from; it holds no Secrets, environment or commands
//	@Description	It is listed from the API server as the caller. Each resource that they may not list is named in a Warning header. A failure on the way breaks the connection.
//	@Tags			scheduling
//	@Produce		application/yaml,application/x-ndjson,json
//	@Param			cluster	path		string			true	"The context's name."
//	@Param			query	query		snapshotQuery	false	"the format"
//	@Success		200		{file}		file
//	@Failure		default	{object}	Failure
//	@Security		Bearer
//	@Router			/k8s/cluster/{cluster}/snapshot [get]
func (s *Server) streamSnapshot(c *gin.Context) {
	err := s.writeSnapshot(c)
	switch {
	case err == nil:
	case !c.Writer.Written():
		c.Writer.Header().Del("Warning")
		s.fail(c, err)
	default:
		s.Log.Warn("snapshot failed", "cluster", param(c, "cluster"), "error", err)
		// With its deadline past, the reply cannot be ended, so the client sees it break.
		_ = http.NewResponseController(c.Writer).SetWriteDeadline(time.Unix(1, 0))
	}
}

func (s *Server) writeSnapshot(c *gin.Context) error {
	var query snapshotQuery
	if err := readQuery(c, &query); err != nil {
		return err
	}
	format := cmp.Or(snapshot.Format(strings.ToLower(query.Format)), snapshot.YAML)
	if snapshotTypes[format] == nil {
		return problem.InField(problem.BadRequest, "format", "must be yaml or json")
	}
	caller := callerOf(c)
	cluster, err := s.Clusters.Cluster(caller, param(c, "cluster"))
	if err != nil {
		return err
	}
	claim := s.snapshots.Claim(snapshotLimit, caller.Name())
	if !claim.Grow(1) {
		return problem.New(problem.TooManyRequests, "too many snapshots are being made; try again when one has finished")
	}
	defer claim.Release()
	ctx, cancel := s.untilStopping(c)
	defer cancel()
	begun, err := snapshot.Begin(ctx, snapshot.Request{
		Cluster: cluster, Caller: caller, Catalogue: s.Editor.Catalogue, Workloads: s.Workloads, Pools: s.Editor.Source(cluster, caller).DeclaredPools(),
	})
	if err != nil {
		return err
	}
	header := c.Writer.Header()
	header["Content-Type"], header["Cache-Control"], header["X-Content-Type-Options"] = snapshotTypes[format], noStore, noSniff
	for _, warning := range begun.Warnings() {
		if line, err := utilnet.NewWarningHeader(miscellaneousWarning, "", warning.In(languageOf(c))); err == nil { // a name may hold what a header cannot
			header.Add("Warning", line)
		}
	}
	return begun.Write(ctx, pacedWriter{c}, format)
}

// miscellaneousWarning is the code that Kubernetes' own warnings have.
const miscellaneousWarning = 299

// A pacedWriter drops a client that has stopped reading.
type pacedWriter struct{ c *gin.Context }

func (w pacedWriter) Write(data []byte) (int, error) {
	dropSlowReader(w.c, len(data))
	defer func() { _ = http.NewResponseController(w.c.Writer).SetWriteDeadline(time.Time{}) }() // the next page may take long to list
	return w.c.Writer.Write(data)
}
