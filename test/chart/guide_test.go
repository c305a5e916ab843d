package chart

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"berth/test/harness"
	"berth/test/idp"
	"berth/test/sandbox"
)

const guidePage = "guides/roll-out-to-a-team.md"

// varying is what differs from one run of the guide to the next.
var varying = regexp.MustCompile(`"time":"[^"]*"|"resourceVersion":"\d+"|Kubernetes v\S+|"address":"[\d.]+"`)

// A reader follows the guide. No kubelet runs here, so kubectl exec and kubectl logs go to the stand-in for the pod.
type reader struct {
	t        *testing.T
	dir      string
	provider *idp.Provider
	pod      pod
}

func (r *reader) follow(heading string) {
	r.t.Helper()
	for _, block := range codeBlocks(r.t, guidePage, heading) {
		text := strings.ReplaceAll(block.text, "https://id.example.com", r.provider.Issuer())
		switch block.language {
		case "yaml":
			text = strings.Replace(text, "clientID: berth", fmt.Sprintf("clientID: %q", r.provider.ClientID), 1)
			must(r.t, os.WriteFile(filepath.Join(r.dir, "values.yaml"), []byte(text), 0o600))
		case "sh":
			r.run(text)
		default:
			line, want, _ := strings.Cut(strings.TrimPrefix(text, "$ "), "\n")
			if diff := cmp.Diff(varying.ReplaceAllString(strings.TrimSpace(want), ""), varying.ReplaceAllString(r.run(line), "")); diff != "" {
				r.t.Errorf("%s (-guide +got):\n%s", line, diff)
			}
		}
	}
}

func (r *reader) run(script string) string {
	r.t.Helper()
	helm, err := HelmDir()
	must(r.t, err)
	script = regexp.MustCompile(`kubectl -n berth logs [^|]*`).ReplaceAllLiteralString(script, "cat "+r.pod.logFile())
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = r.dir, []string{
		"PATH=" + strings.Join([]string{helm, filepath.Dir(cluster.Program("kubectl")), os.Getenv("PATH")}, ":"),
		"KUBECONFIG=" + cluster.Kubeconfig, "HOME=" + r.dir, "REPOSITORY=berth",
	}
	if line, inPod := strings.CutPrefix(script, "kubectl -n berth exec deployment/berth -- "); inPod {
		cmd = r.pod.command(r.t, r.pod.release.pod().Containers[0], strings.Fields(line)...)
	}
	output, err := sandbox.Output(cmd)
	must(r.t, err)
	return output
}

func TestATeamIsRolledOutAsTheGuideSays(t *testing.T) {
	provider := idp.Start(t)
	r := &reader{t: t, dir: t.TempDir(), provider: provider}
	deploy, err := filepath.Abs("../../deploy")
	must(t, err)
	must(t, os.Symlink(deploy, filepath.Join(r.dir, "deploy")))
	must(t, os.WriteFile(filepath.Join(r.dir, "client-secret"), []byte(provider.ClientSecret+"\n"), 0o600))
	r.run("for name in shop ml; do kubectl create namespace $name; kubectl -n $name create deployment web --image=web; done")

	r.follow("## 2. Install the chart")
	r.follow("## 3. Give the groups their rights")
	r.pod = startInstalled(t, "berth")
	r.follow("## 4. Check it")
	web := harness.Object{Cluster: "in-cluster", APIVersion: "apps/v1", Kind: "Deployment", Namespace: "shop", Name: "web"}
	ann := provider.Client(r.pod.url, idp.Member("ann@example.com", "everyone", "shop", "system:masters"))
	ann.Post(web.Path("add_tolerations"), "{key: spot, operator: Exists}").OK(t)
	r.follow("## 5. See who changed what")

	t.Run("people who share the Kubernetes user stay apart", func(t *testing.T) { staysApart(t, provider, r.pod, ann, web) })
	t.Run("only members sign in", func(t *testing.T) {
		provider.SignIn(r.pod.url, idp.Member("eve@example.com", "everyone", "oidc:shop")).Refused(t, 403, "Forbidden", "in no group that may use Berth")
	})
	t.Run("a sign-out reaches the other replica", func(t *testing.T) {
		there := &harness.Client{URL: r.pod.replica(t).url, Bearer: ann.Bearer}
		there.Get("/auth/me").OK(t)
		ann.Post("/auth/logout", "{}").OK(t)
		awaitAt(t, there, "/auth/me", "user", nil)
		there.Get("/auth/me").Refused(t, 401, "Unauthorized", "signed out")
	})
}

// staysApart has a colleague whom nothing names work beside Ann, who has rights in one namespace.
func staysApart(t *testing.T, provider *idp.Provider, p pod, ann *harness.Client, web harness.Object) {
	bob, other := provider.Client(p.url, idp.Member("bob@example.com", "chess", "platform")), web
	other.Namespace = "ml"
	me := ann.Get("/auth/me").OK(t)
	harness.Same(t, []any{me.At("user"), me.At("actAs"), me.At("groups")}, "['oidc:ann@example.com', berth-user, ['oidc:shop']]")
	for _, path := range []string{other.Path("get_scheduling"), "/k8s/cluster/in-cluster/workloads?ns=ml", "/k8s/cluster/in-cluster/nodes"} {
		bob.Get(path).OK(t)
		ann.Get(path).Refused(t, 403, "Forbidden")
	}

	const edits = "edits: [{verb: add, section: tolerations, rule: {key: gpu}}]"
	bob.Post("/k8s/bulk/apply", "{batch: bobs, wave: 0, targets: [{cluster: in-cluster, group: apps, version: v1, kind: Deployment, ns: ml, name: web}], "+edits+"}").OK(t)
	harness.Same(t, bob.Get("/k8s/bulk/batches/bobs").OK(t).At("user"), "'oidc:bob@example.com'")
	ann.Get("/k8s/bulk/batches/bobs").Refused(t, 404, "NotFound")
	bob.Post(web.Path("edit_scheduling?id=bobs-write"), "{"+edits+"}").OK(t)
	ann.Post(web.Path("edit_scheduling?id=bobs-write"), "{"+edits+"}").Refused(t, 409, "Conflict", "another user")
	history := ann.Get(web.Path("list_history")).OK(t)
	harness.Same(t, []any{history.At("rows.0.user"), history.At("rows.1.user")}, "['oidc:bob@example.com', 'oidc:ann@example.com']")

	log, err := os.ReadFile(p.logFile())
	must(t, err)
	if !regexp.MustCompile(`"msg":"audit","user":"oidc:bob@example.com","groups":\["oidc:platform"\],"address":"127.0.0.1".*"batch":"bobs"`).Match(log) {
		t.Errorf("no audit line of the batch names Bob and his address:\n%s", log)
	}
}
