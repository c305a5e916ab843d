package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	"k8s.io/client-go/rest"

	"berth/test/harness"
	"berth/test/sandbox"
)

// berthBehind starts a Berth whose context "sandbox" reaches the cluster through a proxy, and "direct" without one.
// The proxy passes on each request that intercept does not answer itself.
func (w *world) berthBehind(t *testing.T, intercept func(http.ResponseWriter, *http.Request) bool) (*harness.Berth, *httptest.Server) {
	t.Helper()
	kubeconfig, proxy := w.proxied(t, intercept)
	return w.startBerth(t, harness.Options{Kubeconfigs: []string{kubeconfig}}), proxy
}

// proxied starts the proxy of berthBehind, and returns the kubeconfig that leads through it.
func (w *world) proxied(t *testing.T, intercept func(http.ResponseWriter, *http.Request) bool) (string, *httptest.Server) {
	t.Helper()
	address, err := url.Parse(w.cluster.Config.Host)
	must(t, err)
	relay := httputil.NewSingleHostReverseProxy(address)
	relay.Transport, err = rest.TransportFor(w.cluster.Config)
	must(t, err)
	relay.ErrorHandler = func(out http.ResponseWriter, _ *http.Request, _ error) { out.WriteHeader(http.StatusBadGateway) }
	proxy := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, request *http.Request) {
		if !intercept(out, request) {
			relay.ServeHTTP(out, request)
		}
	}))
	t.Cleanup(proxy.Close)
	kubeconfig := t.TempDir() + "/kubeconfig"
	must(t, sandbox.WriteKubeconfig(kubeconfig, map[string]*rest.Config{"sandbox": {Host: proxy.URL}, "direct": w.cluster.Config}))
	return kubeconfig, proxy
}

func isStoringPatch(request *http.Request) bool {
	return request.Method == http.MethodPatch && !request.URL.Query().Has("dryRun")
}
