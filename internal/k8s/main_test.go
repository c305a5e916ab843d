package k8s

import (
	"crypto/tls"
	"fmt"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"berth/internal/problem"
	"berth/test/sandbox"
)

var (
	box         *sandbox.Cluster
	deployments = Resource{schema.GroupVersionResource{Group: "apps", Version: "v1", Resource: "deployments"}, "Deployment", true}
	namespaces  atomic.Int64
)

func TestMain(m *testing.M) {
	var err error
	if box, err = sandbox.Start(sandbox.Options{}); err != nil {
		log.Fatal(err)
	}
	defer box.Stop()
	m.Run()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// refused checks an error's reason and that its message holds each of the words.
func refused(t *testing.T, err error, reason problem.Reason, words ...string) {
	t.Helper()
	if !problem.Is(err, reason) {
		t.Fatalf("got %v (%#v), want %s", err, err, reason)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("%q does not mention %q", err, word)
		}
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	must(t, sandbox.Await(func() error {
		if holds() {
			return nil
		}
		return fmt.Errorf("never saw that %s", what)
	}))
}

func openFiles(t *testing.T, paths ...string) *Registry {
	t.Helper()
	r, err := Open(Options{Kubeconfigs: paths, Logger: slog.New(slog.DiscardHandler), Cacheable: func(kind schema.GroupKind) bool {
		return kind.Group != ""
	}})
	must(t, err)
	t.Cleanup(r.Close)
	return r
}

func connect(t *testing.T, config *rest.Config) *Cluster {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config")
	must(t, sandbox.WriteKubeconfig(path, map[string]*rest.Config{"lab": config}))
	c, err := openFiles(t, path).Cluster(asKubeconfig, "lab")
	must(t, err)
	return c
}

func writeFile(t *testing.T, path, text string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o700))
	return path
}

func kubectl(t *testing.T, args ...string) {
	t.Helper()
	_, err := box.Kubectl(t.Context(), args...)
	must(t, err)
}

// newDeployment makes the Deployment "web" in a namespace of its own.
func newDeployment(t *testing.T) Ref {
	t.Helper()
	ref := Ref{deployments, fmt.Sprint("ns", namespaces.Add(1)), "web"}
	must(t, box.Apply(t.Context(), fmt.Sprintf(`
{apiVersion: v1, kind: Namespace, metadata: {name: %[1]s}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: %[1]s}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: nginx}]}
`, ref.Namespace)))
	return ref
}

// grant sets what a user may do to the Deployments of a namespace.
func grant(t *testing.T, user, namespace, verbs string) {
	t.Helper()
	must(t, box.Apply(t.Context(), fmt.Sprintf(`
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: %[1]s, namespace: %[2]s}
rules: [{apiGroups: [apps], resources: [deployments], verbs: [%[3]s]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: %[1]s, namespace: %[2]s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: %[1]s}
subjects: [{kind: User, name: %[1]s}]
`, user, namespace, verbs)))
}

// A relay stands between Berth and the sandbox, under a path prefix. It counts requests, and a test may meddle.
type relay struct {
	*httptest.Server
	upstream http.Handler

	mu     sync.Mutex
	seen   []string
	meddle func(http.ResponseWriter, *http.Request) (handled bool)
}

func newRelay(t *testing.T) (*relay, *Cluster) {
	t.Helper()
	address, err := url.Parse(box.Config.Host)
	must(t, err)
	proxy := httputil.NewSingleHostReverseProxy(address)
	proxy.Transport, err = rest.TransportFor(rest.AnonymousClientConfig(box.Config))
	must(t, err)
	proxy.FlushInterval, proxy.ErrorLog = -1, slog.NewLogLogger(slog.DiscardHandler, slog.LevelInfo)
	r := &relay{upstream: proxy}
	r.Server = serveTLS(t, http.StripPrefix("/k8s/lab", r))
	config := rest.CopyConfig(box.Config)
	config.Host = r.URL + "/k8s/lab"
	return r, connect(t, config)
}

// serveTLS serves with a certificate of the sandbox's authority.
func serveTLS(t *testing.T, handler http.Handler) *httptest.Server {
	t.Helper()
	pair := box.CA.Server()
	certificate, err := tls.X509KeyPair(pair.Cert, pair.Key)
	must(t, err)
	server := httptest.NewUnstartedServer(handler)
	server.EnableHTTP2, server.TLS = true, &tls.Config{Certificates: []tls.Certificate{certificate}}
	server.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelInfo)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server
}

func (r *relay) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	r.mu.Lock()
	r.seen = append(r.seen, req.Method+" "+req.URL.Path)
	meddle := r.meddle
	r.mu.Unlock()
	if meddle == nil || !meddle(w, req) {
		r.upstream.ServeHTTP(w, req)
	}
}

func (r *relay) set(meddle func(http.ResponseWriter, *http.Request) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.meddle = meddle
}

func (r *relay) count(request string) (n int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, seen := range r.seen {
		if seen == request {
			n++
		}
	}
	return n
}
