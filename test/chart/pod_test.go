package chart

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/client-go/rest"

	"berth/test/harness"
	"berth/test/sandbox"
)

const shop = `
{apiVersion: apps/v1, kind: Deployment, metadata: {name: %[1]s},
  spec: {selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: %[1]s},
  roleRef: {kind: ClusterRole, name: cluster-admin}, subjects: [{kind: Group, name: ops}, {kind: User, name: bob}]}`

// inPod hides /var/run from a command, in a mount namespace of its own, and puts a folder where a pod's token is.
const inPod = `account=/var/run/secrets/kubernetes.io/serviceaccount
mount -t tmpfs none /var/run && mkdir -p $account && mount --bind "$0" $account && exec "$@"`

// A pod is the chart's container, run as a kubelet would: with its arguments, its Secret and its account's token.
type pod struct {
	url, key string
	app      harness.Object
	process  *sandbox.Process
	release  release
	account  *rest.Config
}

func runPod(t *testing.T, namespace, values string) pod {
	t.Helper()
	if _, err := sandbox.Output(exec.Command("unshare", "--map-root-user", "--mount", "true")); err != nil {
		t.Skipf("a pod's files cannot be stood in for without user namespaces: %v", err)
	}
	account, err := Install(t.Context(), cluster, namespace, values)
	must(t, err)
	must(t, cluster.Apply(t.Context(), fmt.Sprintf(shop, namespace)))
	r := installed(t, namespace)
	return pod{release: r, account: account, key: "BERTH_JWT_SECRET=" + string(r.secret.Data["signing-key"]), app: harness.Object{
		Cluster: "in-cluster", APIVersion: "apps/v1", Kind: "Deployment", Namespace: "default", Name: namespace,
	}}.replica(t)
}

// replica starts one more pod of the same release.
func (p pod) replica(t *testing.T) pod {
	t.Helper()
	r, account, namespace := p.release, p.account, p.release.deployment.Namespace
	dir, address := t.TempDir(), sandbox.Loopback(sandbox.FreePort())
	for name, content := range map[string][]byte{
		"token": []byte(account.BearerToken), "ca.crt": account.CAData, "namespace": []byte(namespace), "berth.yaml": r.secret.Data["berth.yaml"],
	} {
		must(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	program, err := harness.Program()
	must(t, err)
	server, err := url.Parse(account.Host)
	must(t, err)
	container := r.pod().Containers[0]
	p.url = "http://" + address
	cmd := exec.Command("unshare", "--map-root-user", "--mount", "sh", "-c", inPod, dir, program)
	for _, arg := range container.Args {
		cmd.Args = append(cmd.Args, strings.NewReplacer(":8080", address, "/etc/berth", dir).Replace(arg))
	}
	cmd.Env = []string{p.key, "PATH=" + os.Getenv("PATH"), "GORACE=" + os.Getenv("GORACE"), "KUBERNETES_SERVICE_HOST=" + server.Hostname(), "KUBERNETES_SERVICE_PORT=" + server.Port()}
	p.process, err = sandbox.Spawn(cmd, filepath.Join(dir, "log"))
	must(t, err)
	t.Cleanup(p.process.Kill)
	must(t, p.process.Await(func() error { return sandbox.Listening(address) }))
	for _, path := range []string{container.LivenessProbe.HTTPGet.Path, container.ReadinessProbe.HTTPGet.Path} {
		harness.Same(t, string((&harness.Client{URL: p.url}).Get(path).OK(t).Body), `"ok\n"`)
	}
	return p
}

func (p pod) client(t *testing.T, tokenFlags ...string) *harness.Client {
	t.Helper()
	token, err := (&harness.Berth{Env: []string{p.key}}).Token(tokenFlags...)
	must(t, err)
	return &harness.Client{URL: p.url, Bearer: token}
}

func TestThePodActsOnlyForThoseNamed(t *testing.T) {
	p := runPod(t, "pod", "impersonation: {users: [alice], groups: [ops]}")
	add := func(client *harness.Client) *harness.Response {
		return client.Post(p.app.Path("add_tolerations"), "{key: gpu}")
	}
	add(p.client(t, "--user=bob")).Refused(t, 403, "Forbidden", "impersonate")
	add(p.client(t, "--user=alice", "--group=system:masters")).Refused(t, 403, "Forbidden", "impersonate")
	add(p.client(t)).Refused(t, 403, "Forbidden", "system:serviceaccount:pod:berth")

	alice := p.client(t, "--user=alice", "--group=ops")
	harness.Same(t, add(alice).OK(t).At("changed"), "true")
	harness.Same(t, alice.Get("/k8s/cluster/in-cluster/workloads?references=gpu").OK(t).At("rows.0.name"), "pod")
	harness.Same(t, alice.Post(p.app.Path("preview_scheduling"), "{}").OK(t).At("after.total"), "0")
	if id := alice.Get("/k8s/clusters").OK(t).At("rows.0.id"); id == "" {
		t.Error("the cluster has no id")
	}
	if refused := alice.Metric(t, `berth_watches{state="forbidden"}`); refused > 0 {
		t.Errorf("the role lacks the right to %v watches", refused)
	}
}

func TestAReadOnlyPodUnderABasePathTakesAKubernetesToken(t *testing.T) {
	p := runPod(t, "reader", "{readOnly: true, config: {basePath: berth/}}")
	client := &harness.Client{URL: p.url + "/berth"}
	client.Bearer, _ = client.Post("/auth/login", map[string]string{"cluster": "in-cluster", "token": cluster.Config.BearerToken}).OK(t).At("token").(string)
	client.Get(p.app.Path("get_scheduling")).OK(t)
	client.Post(p.app.Path("add_tolerations"), "{key: gpu}").Refused(t, 403, "Forbidden", "read-only")
}
