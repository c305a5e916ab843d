package cli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"berth/test/harness"
	"berth/test/sandbox"
)

// kubeconfig writes one, and gives its path.
func (s *shell) kubeconfig(contexts map[string]*rest.Config) string {
	path := filepath.Join(s.TempDir(), "kubeconfig")
	must(s.T, sandbox.WriteKubeconfig(path, contexts))
	return path
}

func (s *shell) serve(handler http.HandlerFunc) string {
	web := httptest.NewServer(handler)
	s.Cleanup(web.Close)
	return web.URL
}

func TestKubectlsFlagsChooseTheClusterAndTheUser(t *testing.T) {
	s := newShell(t, "identity")
	s.deploy("web", 0, "")
	s.kubectl("create", "role", "editor", "--verb=get,list,watch,patch", "--resource=deployments")
	s.kubectl("create", "rolebinding", "ada", "--role=editor", "--user=ada")
	s.run(0, "berth edit deploy/web -n $NS --as ada --tolerate gpu --yes")
	harness.Same(t, s.run(0, "berth history deploy/web -n $NS -o json").at("rows.0.user"), "ada")
	s.run(2, "berth edit deploy/web -n $NS --as bob --tolerate spot --yes")
	// Without nodes, nothing passes.
	s.run(2, "berth audit -n $NS --as ada --fail-on never").complains("nodes")
	s.run(2, "berth why deploy/web -n $NS --as ada").complains("nodes")

	s.run(0, "cp $KUBECONFIG $TMP/own && kubectl --kubeconfig $TMP/own config set-context --current --namespace $NS")
	s.run(0, "KUBECONFIG=$TMP/absent:$TMP/own berth get").prints("deployment/web")
	s.run(0, fmt.Sprintf("KUBECONFIG= berth get -n $NS --server %s --token %s --insecure-skip-tls-verify", cluster.Config.Host, cluster.Config.BearerToken)).prints("deployment/web")
	s.run(2, "KUBECONFIG= berth get").complains("no cluster is configured")
}

func TestACredentialPluginMayTakeLongerThanARequest(t *testing.T) {
	s := newShell(t, "plugin")
	plugin := filepath.Join(t.TempDir(), "plugin")
	must(t, os.WriteFile(plugin, fmt.Appendf(nil, `#!/bin/sh
echo signing in >&2; sleep 9
echo '{"apiVersion": "client.authentication.k8s.io/v1beta1", "kind": "ExecCredential", "status": {"token": %q}}'`, cluster.Config.BearerToken), 0o600))
	s.run(0, "cp $KUBECONFIG $TMP/own && export KUBECONFIG=$TMP/own && kubectl config set-context --current --user slow && "+
		"kubectl config set-credentials slow --exec-api-version client.authentication.k8s.io/v1beta1 --exec-command sh --exec-arg "+plugin)
	if r := s.run(0, "berth get nodes --kubeconfig $TMP/own").prints("gpu-1"); r.stderr != "signing in\n" {
		t.Errorf("the plugin should run once: %q", r.stderr)
	}
}

func TestAClusterThatIsDownFailsPromptlyAndIsNeverAPass(t *testing.T) {
	s := newShell(t, "down")
	down := &rest.Config{Host: "http://" + sandbox.Loopback(sandbox.FreePort())}
	flags := " -n $NS --kubeconfig " + s.kubeconfig(map[string]*rest.Config{"down": down, "up": cluster.Config})
	s.run(0, "berth audit --context up"+flags).prints("No findings")
	for _, command := range []string{"get", "why deploy/web", "whatif --lose pool=gpu", "audit", "audit --all-contexts", "audit --all-contexts -o sarif", "snapshot", "edit deploy/web --tolerate a --yes"} {
		began := time.Now()
		s.run(2, "berth "+command+flags).complains(`"down" cannot be reached`)
		if took := time.Since(began); took > 15*time.Second {
			t.Errorf("%s took %s", command, took)
		}
	}
}

func TestAClusterThatIsSlowToLoadIsWaitedFor(t *testing.T) {
	s := newShell(t, "slow")
	s.deploy("trainer", 1, "nodeSelector: {pool: gpu}")
	s.awaitUnschedulable("trainer")
	target, err := url.Parse(cluster.Config.Host)
	must(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport, err = rest.TransportFor(cluster.Config)
	must(t, err)
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) {} // each command leaves its watches
	// It is longer than the API waits.
	loaded := time.Now().Add(24 * time.Second)
	slow := s.serve(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/api/v1/pods" {
			time.Sleep(time.Until(loaded))
		}
		proxy.ServeHTTP(w, r)
	})
	flags := " -n $NS --kubeconfig " + s.kubeconfig(map[string]*rest.Config{"slow": {Host: slow}})
	var commands sync.WaitGroup
	for command, status := range map[string]int{"why deploy/trainer": 0, "audit": 1, "audit --all-contexts": 1} {
		commands.Go(func() {
			t.Run(command, func(t *testing.T) {
				(&shell{t, s.home, s.namespace, s.env}).run(status, "berth "+command+flags).prints("--tolerate gpu=true:NoSchedule")
			})
		})
	}
	commands.Wait()
}

func TestARemoteBerthsOddReplies(t *testing.T) {
	s := newShell(t, "remote")
	const flags = " --context c -n n --berth "
	var followed atomic.Bool
	elsewhere := s.serve(func(http.ResponseWriter, *http.Request) { followed.Store(true) })
	moved := s.serve(http.RedirectHandler(elsewhere, http.StatusFound).ServeHTTP)
	if s.run(2, "berth get"+flags+moved).complains("redirects"); followed.Load() {
		t.Error("the redirect was followed")
	}
	s.run(2, "berth get"+flags+s.serve(http.NotFound)).complains("404", "not as Berth does")
	s.run(2, "berth audit"+flags+s.serve(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, "{}") })).complains("not Berth's")

	paged := s.serve(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, `{"data": {"count": 3, "gaps": [], "rows": [{"kind": "Job", "name": "page-%s"}]}}`, r.URL.Query().Get("page"))
	})
	s.run(0, "berth get"+flags+paged).prints("job/page-1", "job/page-2", "job/page-3").omits("page-4")
	pages := s.run(0, "berth get -o json"+flags+paged)
	harness.Same(t, []any{pages.at("rows.2.name"), pages.at("gaps")}, "[page-3, []]")

	broken := s.serve(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Warning", `299 - "no access to budgets"`)
		w.Header().Set("Content-Length", "100")
		_, _ = fmt.Fprint(w, "kind: Node\n")
	})
	s.run(2, "berth snapshot"+flags+broken).complains("Warning: no access to budgets", "broke off")
}
