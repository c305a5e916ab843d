package cli

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"go.uber.org/goleak"
	"k8s.io/client-go/rest"

	"berth/test/harness"
	"berth/test/sandbox"
)

const leakyDeployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: a},
  spec: {selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}}}`

// serveInProcess runs berth serve until the function that it returns is called.
func serveInProcess(t *testing.T, kubeconfig string) (*harness.Client, func() error) {
	t.Helper()
	t.Setenv("BERTH_JWT_SECRET", strings.Repeat("k", 32))
	execute := func(ctx context.Context, out io.Writer, args ...string) error {
		root := Root()
		root.SetArgs(args)
		root.SetOut(out)
		root.SetErr(t.Output())
		return root.ExecuteContext(ctx)
	}
	var token strings.Builder
	address, ended := sandbox.Loopback(sandbox.FreePort()), make(chan error)
	ctx, stop := context.WithCancel(t.Context())
	t.Cleanup(stop)
	go func() { ended <- execute(ctx, io.Discard, "serve", "--listen", address, "--kubeconfig", kubeconfig) }()
	must(t, execute(ctx, &token, "token", "--user=ada", "--group=system:masters"))
	must(t, sandbox.Await(func() error { return sandbox.Listening(address) }))
	return &harness.Client{URL: "http://" + address, Bearer: strings.TrimSpace(token.String())}, func() error { stop(); return <-ended }
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// useEverything starts every kind of cache, and leaves a stream open.
func useEverything(t *testing.T, client *harness.Client, key string) {
	t.Helper()
	app := harness.Object{Cluster: "sandbox", APIVersion: "apps/v1", Kind: "Deployment", Namespace: "default", Name: "a"}
	edits := "edits: [{verb: add, section: tolerations, rule: {key: " + key + "}}]"
	must(t, sandbox.Await(func() error {
		for _, reply := range []*harness.Response{
			client.Get("/k8s/cluster/sandbox/workloads"), client.Get("/k8s/cluster/sandbox/namespaces"), client.Get("/k8s/clusters"),
			client.Post(app.Path("preview_scheduling"), "{"+edits+"}"), client.Post(app.Path("edit_scheduling"), "{"+edits+"}"),
			client.Post("/k8s/bulk/plan", "{clusters: [sandbox], "+edits+"}"),
		} {
			if reply.Code != http.StatusOK {
				return fmt.Errorf("got %s", reply)
			}
		}
		return nil
	}))
	request, err := client.Request(t.Context(), http.MethodGet, "/k8s/cluster/sandbox/events", "")
	must(t, err)
	stream, err := http.DefaultClient.Do(request)
	must(t, err)
	t.Cleanup(func() { _ = stream.Body.Close() })
	go func() { _, _ = io.Copy(io.Discard, stream.Body) }() // until the server ends it
}

func TestNoGoroutineOutlivesTheServerWhateverItHasBeenThrough(t *testing.T) {
	before := goleak.IgnoreCurrent()
	cluster, err := sandbox.Start(sandbox.Options{})
	must(t, err)
	defer cluster.Stop()
	must(t, cluster.Apply(t.Context(), leakyDeployment))
	client, stop := serveInProcess(t, cluster.Kubeconfig)
	useEverything(t, client, "first")

	must(t, sandbox.WriteKubeconfig(cluster.Kubeconfig, map[string]*rest.Config{"sandbox": cluster.User("rotated", "system:masters"), "added": cluster.Config}))
	client.Get("/k8s/cluster/added/kinds").OK(t)
	useEverything(t, client, "rotated")

	cluster.StopAPIServer()
	must(t, cluster.StartAPIServer())
	useEverything(t, client, "restarted")

	must(t, stop())
	cluster.Stop()
	http.DefaultClient.CloseIdleConnections()
	must(t, sandbox.Await(func() error { return goleak.Find(before) }))
}
