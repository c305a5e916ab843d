package k8s

import (
	"context"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"berth/internal/i18n"
	"berth/internal/inprocess"
)

// Files describes a cluster that was read from files.
type Files struct {
	// Server stands in for the API server. It is reached over no socket.
	Server http.Handler
	// Time is the moment that the files show.
	Time time.Time
	// Reduced says that they are a snapshot, whose objects hold only what placement needs.
	Reduced bool
	// Lacks says why the objects of a resource are unknown, if they are. Server refuses to read those.
	Lacks func(schema.GroupResource) i18n.Text
}

// serve runs the server until ctx ends.
func (f *Files) serve(ctx context.Context) *rest.Config {
	server := inprocess.Serve(f.Server)
	context.AfterFunc(ctx, server.Close)
	return &rest.Config{Host: inprocess.URL, Dial: server.Dial, Proxy: http.ProxyURL(nil)}
}

// FromFiles reports whether the cluster was read from files. It then takes no write and no dry run.
func (c *Cluster) FromFiles() bool { return c.target.offline != nil }

// Reduced reports whether the cluster was read from a snapshot, whose objects hold only what placement needs.
func (c *Cluster) Reduced() bool { return c.FromFiles() && c.target.offline.Reduced }

// Now is the time in the cluster. In one that was read from files it stands still.
func (c *Cluster) Now() time.Time {
	if c.FromFiles() {
		return c.target.offline.Time
	}
	return time.Now()
}

// Lacks says why a cluster that was read from files does not know the objects of a resource. It is zero if the
// cluster knows them, or is live.
func (c *Cluster) Lacks(resource schema.GroupResource) (why i18n.Text) {
	if c.FromFiles() {
		return c.target.offline.Lacks(resource)
	}
	return why
}
