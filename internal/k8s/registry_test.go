package k8s

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"berth/internal/problem"
)

// mock reports its own name and the token that it was sent as its version.
func mock(t *testing.T, name string) string {
	t.Helper()
	return serveTLS(t, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		_, _ = fmt.Fprintf(w, `{"gitVersion": "%s %s"}`, name, strings.TrimPrefix(req.Header.Get("Authorization"), "Bearer "))
	})).URL
}

func oneContext(context, server, token string) string {
	return fmt.Sprintf(`
clusters: [{name: default, cluster: {server: %q, insecure-skip-tls-verify: true}}]
users: [{name: admin, user: {token: %s}}]
contexts:
- {name: %q, context: {cluster: default, user: admin}}
`, server, token, context)
}

// reached gives, for each cluster, what its mock saw or else its error.
func reached(t *testing.T, r *Registry) map[string]string {
	t.Helper()
	seen := map[string]string{}
	for _, status := range r.Statuses(t.Context(), asKubeconfig) {
		seen[status.Name] = status.Version + status.Msg.String()
	}
	return seen
}

func wantReached(t *testing.T, r *Registry, want map[string]string) {
	t.Helper()
	if diff := cmp.Diff(want, reached(t, r)); diff != "" {
		t.Errorf("clusters (-want +got):\n%s", diff)
	}
}

func TestContextNamesAreKeptAsWritten(t *testing.T) {
	want := map[string]string{}
	var paths []string
	for i, name := range []string{"arn:aws:eks:eu-north-1:000000000000:cluster/shop", "eu/shop", "eu-shop", "eu%2Fshop", "ops@lab #2"} {
		want[name] = fmt.Sprint("server", i, " t")
		paths = append(paths, writeFile(t, filepath.Join(t.TempDir(), "config"), oneContext(name, mock(t, fmt.Sprint("server", i)), "t")))
	}
	wantReached(t, openFiles(t, paths...), want)
}

func TestABrokenContextOrFileHidesNoOther(t *testing.T) {
	dir := t.TempDir()
	r := openFiles(t, writeFile(t, dir+"/config", oneContext("fine", mock(t, "a"), "t")+`
- {name: hollow, context: {}}
- {name: orphan, context: {cluster: gone, user: admin}}
- {name: nameless, context: {cluster: default, user: left}}
`), writeFile(t, dir+"/torn.yaml", "contexts: ["))
	if got := reached(t, r); got["fine"] != "a t" || len(got) != 5 {
		t.Errorf("clusters: %v", got)
	}
	for name, words := range map[string]string{"hollow": "names no cluster", "orphan": `"gone"`, "nameless": `"left"`, "torn.yaml": "line 1"} {
		_, err := r.Cluster(asKubeconfig, name)
		refused(t, err, problem.ClusterUnavailable, words)
	}
	_, err := r.Cluster(asKubeconfig, "absent")
	refused(t, err, problem.ClusterNotFound, "absent")
}

func TestFilesDoNotLendEachOtherServersOrCredentials(t *testing.T) {
	dir, b := t.TempDir(), mock(t, "b")
	east := writeFile(t, dir+"/east.yaml", oneContext("east", mock(t, "a"), "token-a")+"- {name: both, context: {cluster: default, user: admin}}")
	west := writeFile(t, dir+"/west.yaml", oneContext("west", b, "token-b")+`
- {name: both, context: {cluster: default, user: admin}}
- {name: borrowing, context: {cluster: default, user: guest}}`)
	users := writeFile(t, dir+"/users.yaml", "users: [{name: guest, user: {token: token-c}}]")
	t.Setenv("KUBECONFIG", strings.Join([]string{east, "", dir + "/absent", west, users, east}, string(os.PathListSeparator)))
	wantReached(t, openFiles(t), map[string]string{
		"east": "a token-a", "west": "b token-b", "borrowing": "b token-c", "both@east.yaml": "a token-a", "both@west.yaml": "b token-b",
	})
}

func TestExecPluginsAreFoundBesideTheirKubeconfig(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir+"/bin/print-token", `#!/bin/sh
echo '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "minted"}}'`)
	got := reached(t, openFiles(t, writeFile(t, dir+"/config", fmt.Sprintf(`
clusters: [{name: c, cluster: {server: %q, insecure-skip-tls-verify: true}}]
users:
- {name: near, user: {exec: {apiVersion: client.authentication.k8s.io/v1, command: ./bin/print-token, interactiveMode: Never}}}
- {name: lost, user: {exec: {apiVersion: client.authentication.k8s.io/v1, command: no-such-helper, interactiveMode: Never}}}
contexts: [{name: near, context: {cluster: c, user: near}}, {name: lost, context: {cluster: c, user: lost}}]
`, mock(t, "a")))))
	if got["near"] != "a minted" || !strings.Contains(got["lost"], "no-such-helper") {
		t.Errorf("clusters: %v", got)
	}
}

func TestAChangedContextIsPickedUpAndTheOthersAreKept(t *testing.T) {
	dir, server := t.TempDir(), mock(t, "a")
	changing := writeFile(t, dir+"/changing", oneContext("changing", server, "old"))
	r := openFiles(t, changing, writeFile(t, dir+"/steady", oneContext("steady", server, "t")))
	before := *r.clusters.Load()

	writeFile(t, changing, oneContext("changing", server, "rotated"))
	eventually(t, "the new token is sent", func() bool { return reached(t, r)["changing"] == "a rotated" })
	<-before["changing"].Context().Done()
	must(t, before["steady"].Context().Err())

	writeFile(t, changing+".new", "contexts: [")
	must(t, os.Rename(changing+".new", changing))
	r.reload()
	wantReached(t, r, map[string]string{"changing": "a rotated", "steady": "a t"})
}

func TestOpenSaysWhyItHasNoCluster(t *testing.T) {
	dir := t.TempDir()
	for path, words := range map[string]string{
		dir + "/absent":                          "absent",
		writeFile(t, dir+"/empty", ""):           "found no context in " + dir + "/empty",
		writeFile(t, dir+"/torn", "contexts: ["): dir + "/torn",
	} {
		if _, err := Open(Options{Kubeconfigs: []string{path}}); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%s: got %v, want %q", path, err, words)
		}
	}
}

func TestCloseLeavesNothingRunning(t *testing.T) {
	ref := newDeployment(t)
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	c := connect(t, box.Config)
	awaitCached(t, c, asKubeconfig, ref)
	c.registry.Close()
}
