//go:build karmada

package karmada_test

import (
	"bytes"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"k8s.io/client-go/rest"

	"berth/test/sandbox"
)

// closing stands for the deletion of the journal, after the last step.
const closing = "(closing)"

// A gate is a proxy in front of the control plane. It lets a test act between two steps of a rename,
// at the write that records the next one in the journal.
type gate struct {
	config   *rest.Config
	upstream http.Handler
	trap     atomic.Pointer[trap]
}

type trap struct {
	step   string
	stored bool
	act    func()
}

func newGate(t *testing.T, cluster *sandbox.Cluster) *gate {
	target, err := url.Parse(cluster.Config.Host)
	check(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorLog = log.New(io.Discard, "", 0) // a killed Berth breaks its connections
	proxy.Transport, err = rest.TransportFor(rest.AnonymousClientConfig(cluster.Config))
	check(t, err)
	g := &gate{upstream: proxy, config: rest.CopyConfig(cluster.Config)}
	server := httptest.NewTLSServer(g)
	t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	g.config.Host, g.config.CAData = server.URL, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	return g
}

// once calls act when Berth next records that step, and then refuses the write, whether it was stored or not.
func (g *gate) once(step string, stored bool, act func()) { g.trap.Store(&trap{step, stored, act}) }

func (g *gate) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	trap := g.trap.Load()
	if trap == nil || !records(r, trap.step) || !g.trap.CompareAndSwap(trap, nil) {
		g.upstream.ServeHTTP(w, r)
		return
	}
	if trap.stored {
		g.upstream.ServeHTTP(httptest.NewRecorder(), r)
	}
	trap.act()
	http.Error(w, "held at the gate", http.StatusForbidden)
}

func records(r *http.Request, step string) bool {
	if !strings.HasSuffix(r.URL.Path, "/configmaps/berth-rename") || r.Method == http.MethodGet {
		return false
	}
	if r.Method == http.MethodDelete {
		return step == closing
	}
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	return bytes.Contains(body, []byte(`\"step\": \"`+step+`\"`))
}
