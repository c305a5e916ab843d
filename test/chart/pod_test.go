package chart

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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

// A pod is the chart's container, run as a kubelet would: with its arguments, its volumes and its account's token.
type pod struct {
	url, key, dir string
	app           harness.Object
	process       *sandbox.Process
	release       release
	account       *rest.Config
}

func runPod(t *testing.T, namespace, values string) pod {
	t.Helper()
	install(t, namespace, values)
	must(t, cluster.Apply(t.Context(), fmt.Sprintf(shop, namespace)))
	return startInstalled(t, namespace)
}

// startInstalled starts a pod of the release in a namespace.
func startInstalled(t *testing.T, namespace string) pod {
	t.Helper()
	if _, err := sandbox.Output(exec.Command("unshare", "--map-root-user", "--mount", "true")); err != nil {
		t.Skipf("a pod's files cannot be stood in for without user namespaces: %v", err)
	}
	account, err := cluster.ServiceAccount(t.Context(), namespace, "berth")
	must(t, err)
	r := installed(t, namespace)
	return pod{release: r, account: account, key: "BERTH_JWT_SECRET=" + string(r.secret.Data["signing-key"]), app: harness.Object{
		Cluster: "in-cluster", APIVersion: "apps/v1", Kind: "Deployment", Namespace: "default", Name: namespace,
	}}.replica(t)
}

// replica starts one more pod of the same release.
func (p pod) replica(t *testing.T) pod {
	t.Helper()
	spec, address := p.release.pod(), sandbox.Loopback(sandbox.FreePort())
	p.dir, p.url = t.TempDir(), "http://"+address
	p.fillVolumes(t)
	for _, container := range spec.InitContainers {
		_, err := sandbox.Output(p.command(t, container, container.Command...))
		must(t, err)
	}
	container := spec.Containers[0]
	line := []string{"berth"}
	for _, arg := range container.Args {
		line = append(line, strings.Replace(arg, ":8080", address, 1))
	}
	var err error
	p.process, err = sandbox.Spawn(p.command(t, container, line...), p.logFile())
	must(t, err)
	t.Cleanup(p.process.Kill)
	must(t, p.process.Await(func() error { return sandbox.Listening(address) }))
	for _, path := range []string{container.LivenessProbe.HTTPGet.Path, container.ReadinessProbe.HTTPGet.Path} {
		harness.Same(t, string((&harness.Client{URL: p.url}).Get(path).OK(t).Body), `"ok\n"`)
	}
	return p
}

func (p pod) logFile() string { return filepath.Join(p.dir, "log") }

// fillVolumes makes a folder for each volume, and one for the account's token.
func (p pod) fillVolumes(t *testing.T) {
	t.Helper()
	namespace := p.release.deployment.Namespace
	folders := map[string]map[string][]byte{"account": {"token": []byte(p.account.BearerToken), "ca.crt": p.account.CAData, "namespace": []byte(namespace)}}
	for _, volume := range p.release.pod().Volumes {
		if folders[volume.Name] = nil; volume.Secret != nil {
			secret, err := cluster.Client.CoreV1().Secrets(namespace).Get(t.Context(), volume.Secret.SecretName, metav1.GetOptions{})
			must(t, err)
			folders[volume.Name] = secret.Data
		}
	}
	for folder, files := range folders {
		must(t, os.Mkdir(filepath.Join(p.dir, folder), 0o700))
		for name, content := range files {
			// A config file may name a path in another volume.
			content = []byte(p.paths(p.release.pod().Containers[0]).Replace(string(content)))
			must(t, os.WriteFile(filepath.Join(p.dir, folder, name), content, 0o600))
		}
	}
}

// paths turns a container's mount paths into the volumes' folders.
func (p pod) paths(container corev1.Container) *strings.Replacer {
	var pairs []string
	for _, mount := range container.VolumeMounts {
		pairs = append(pairs, mount.MountPath, filepath.Join(p.dir, mount.Name))
	}
	return strings.NewReplacer(pairs...)
}

// command prepares a command line in one of the pod's containers, with that container's environment and no other.
func (p pod) command(t *testing.T, container corev1.Container, line ...string) *exec.Cmd {
	t.Helper()
	server, err := url.Parse(p.account.Host)
	must(t, err)
	cmd := exec.Command("unshare", "--map-root-user", "--mount", "sh", "-c", inPod, filepath.Join(p.dir, "account"),
		"env", "-i", p.key, "GORACE="+os.Getenv("GORACE"), "KUBERNETES_SERVICE_HOST="+server.Hostname(), "KUBERNETES_SERVICE_PORT="+server.Port())
	paths := p.paths(container)
	for _, variable := range container.Env {
		if variable.ValueFrom == nil {
			cmd.Args = append(cmd.Args, variable.Name+"="+paths.Replace(variable.Value))
		}
	}
	program := line[0]
	if program == "berth" {
		program, err = harness.Program()
		must(t, err)
	}
	cmd.Args = append(cmd.Args, program)
	for _, arg := range line[1:] {
		cmd.Args = append(cmd.Args, paths.Replace(arg))
	}
	return cmd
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

	client.Post("/auth/logout", "{}").OK(t)
	client.URL = p.replica(t).url + "/berth"
	client.Get("/auth/me").Refused(t, 401, "Unauthorized", "signed out")
}
