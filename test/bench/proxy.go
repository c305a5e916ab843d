package main

import (
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/client-go/rest"

	"berth/test/sandbox"
)

// A proxy is an API server as seen across a network. It speaks TLS and HTTP/2 as that does, and records the requests.
type proxy struct {
	*relay
	endpoint   endpoint
	kubeconfig string
	// watches counts those that are open.
	watches atomic.Int32

	mu       sync.Mutex
	requests []request
}

// A request is timed as its sender sees it.
type request struct {
	method         string
	url            *url.URL
	status         int
	sent, answered time.Time
}

func (r request) String() string { return fmt.Sprintf("%d %s %s", r.status, r.method, r.url) }

func (r request) watches() bool {
	return slices.Contains([]string{"true", "1"}, r.url.Query().Get("watch"))
}

var allNamespaces = regexp.MustCompile(`^/(api|apis/[^/]+)/[^/]+/[^/]+$`)

// listsAll is true of the first page of a list across the cluster, and of a watch that begins with one.
func (r request) listsAll() bool {
	query := r.url.Query()
	resumes := r.watches() && query.Get("sendInitialEvents") != "true" && strings.TrimLeft(query.Get("resourceVersion"), "0") != ""
	partial := query.Has("continue") || query.Get("limit") == "1"
	return r.method == http.MethodGet && r.status == http.StatusOK && allNamespaces.MatchString(r.url.Path) && !resumes && !partial
}

func (b *bench) proxy(c *sandbox.Cluster, roundTrip time.Duration) (*proxy, error) {
	target, err := url.Parse(c.Config.Host)
	if err != nil {
		return nil, err
	}
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.ErrorLog = log.New(io.Discard, "", 0) // each reset would fill the screen
	if forward.Transport, err = rest.TransportFor(rest.AnonymousClientConfig(c.Config)); err != nil {
		return nil, err
	}
	pair := c.CA.Server()
	certificate, err := tls.X509KeyPair(pair.Cert, pair.Key)
	if err != nil {
		return nil, err
	}
	p := &proxy{}
	server := httptest.NewUnstartedServer(p.recording(*forward, roundTrip))
	server.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: []string{"h2", "http/1.1"}}
	server.Config.ErrorLog = forward.ErrorLog
	server.StartTLS()
	b.cleanups = append(b.cleanups, server.Close)
	if p.relay, err = b.relay(server.Listener.Addr().String(), roundTrip); err != nil {
		return nil, err
	}
	if p.endpoint, err = apiServer(c); err != nil {
		return nil, err
	}
	p.endpoint.address = p.Addr().String()
	config := rest.CopyConfig(c.Config)
	config.Host, p.kubeconfig = "https://"+p.endpoint.address, c.Path("kubeconfig-"+p.endpoint.address)
	return p, sandbox.WriteKubeconfig(p.kubeconfig, map[string]*rest.Config{"sandbox": config})
}

// recording records each request when its answer begins, which for a watch is long before it ends.
func (p *proxy) recording(forward httputil.ReverseProxy, roundTrip time.Duration) http.HandlerFunc {
	return func(out http.ResponseWriter, in *http.Request) {
		r := request{method: in.Method, url: in.URL, sent: time.Now().Add(-roundTrip / 2)}
		if r.watches() {
			p.watches.Add(1)
			defer p.watches.Add(-1)
		}
		own := forward
		own.ModifyResponse = func(reply *http.Response) error {
			r.status, r.answered = reply.StatusCode, time.Now().Add(roundTrip/2)
			p.mu.Lock()
			defer p.mu.Unlock()
			p.requests = append(p.requests, r)
			return nil
		}
		own.ServeHTTP(out, in)
	}
}

// during gives the requests that were both sent and answered while do ran, in the order of their answers.
func (p *proxy) during(do func() error) ([]request, error) {
	began := time.Now()
	err := do()
	ended := time.Now()
	p.mu.Lock()
	defer p.mu.Unlock()
	within := slices.DeleteFunc(slices.Clone(p.requests), func(r request) bool { return r.sent.Before(began) || r.answered.After(ended) })
	slices.SortFunc(within, func(a, b request) int { return a.answered.Compare(b.answered) })
	return within, err
}

// longestChain picks the most requests of which each was sent after the one before was answered: the round trips
// that were made one after another. It takes them in the order of their answers.
func longestChain(requests []request) (chain []request) {
	for _, r := range requests {
		if len(chain) == 0 || !r.sent.Before(chain[len(chain)-1].answered) {
			chain = append(chain, r)
		}
	}
	return chain
}

// explain logs the first of the requests behind a missed target.
func explain(r result, requests []request) result {
	if r.missed {
		log.Printf("behind %q:", strings.TrimSpace(r.work))
		for _, request := range requests[:min(len(requests), 25)] {
			log.Printf("  %.200s", request)
		}
	}
	return r
}
