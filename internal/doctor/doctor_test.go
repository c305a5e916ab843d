package doctor

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/client-go/rest"

	"berth/internal/app"
	"berth/internal/config"
	"berth/internal/k8s"
	"berth/internal/kinds"
	"berth/test/idp"
	"berth/test/sandbox"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheBindingThatIsPrintedCuresWhatIsReported(t *testing.T) {
	box, err := sandbox.Start(sandbox.Options{})
	must(t, err)
	defer box.Stop()
	account, err := box.ServiceAccount(t.Context(), "default", "berth")
	must(t, err)
	kubeconfig := filepath.Join(t.TempDir(), "config")
	must(t, sandbox.WriteKubeconfig(kubeconfig, map[string]*rest.Config{
		"admin": box.Config, "bare": account, "dead": {Host: "https://" + sandbox.Loopback(sandbox.FreePort())},
	}))
	registry, err := k8s.Open(k8s.Options{Kubeconfigs: []string{kubeconfig}})
	must(t, err)
	defer registry.Close()
	catalogue, err := kinds.Load()
	must(t, err)
	users := []k8s.Caller{{User: "ann", Groups: []string{"ops"}}, {User: "system:serviceaccount:default:deployer"}}
	users = append(users, Users(&config.Config{OIDC: &config.OIDC{ActAs: "shared", AllowedGroups: []string{"shop"}, Prefix: new("oidc:")}})...)
	examine := func() []*Report {
		return Examine(t.Context(), registry, app.NewClusters(catalogue, (&config.Config{}).PoolsOf).Workloads, users)
	}

	reports := examine()
	admin, bare, dead := reports[0], reports[1], reports[2]
	if !admin.Healthy() || admin.Binding() != "" || bare.Healthy() || dead.Healthy() {
		t.Fatalf("reports:\n%s", reports)
	}
	for report, words := range map[*Report]string{admin: "impersonation is honoured", bare: "may not impersonate users/ann, groups/ops", dead: "not reachable"} {
		if !strings.Contains(report.String(), words) {
			t.Errorf("no %q in:\n%s", words, report)
		}
	}

	if want := "users/shared, groups/oidc:shop, userextras.authentication.k8s.io/scheduling.berth/user"; !strings.Contains(bare.String(), want) {
		t.Errorf("no %q in:\n%s", want, bare)
	}

	if !strings.Contains(bare.Binding(), "horizontalpodautoscalers") {
		t.Errorf("the binding lacks what findings read:\n%s", bare.Binding())
	}
	manifest := filepath.Join(t.TempDir(), "binding.yaml")
	must(t, os.WriteFile(manifest, []byte(bare.Binding()), 0o600))
	_, err = box.Kubectl(t.Context(), "apply", "-f", manifest)
	must(t, err)
	must(t, sandbox.Await(func() error {
		if bare := examine()[1]; !bare.Healthy() {
			return errors.New(bare.String())
		}
		return nil
	}))
	const sharedRights = "shared has rights on workloads without any group"
	if strings.Contains(admin.String(), sharedRights) {
		t.Errorf("the shared user has no rights yet:\n%s", admin)
	}
	must(t, box.Apply(t.Context(), `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: shared},
  roleRef: {kind: ClusterRole, name: cluster-admin}, subjects: [{kind: User, name: shared}]}`))
	must(t, sandbox.Await(func() error {
		if admin := examine()[0].String(); !strings.Contains(admin, sharedRights) {
			return errors.New(admin)
		}
		return nil
	}))
	users = []k8s.Caller{{User: "bob"}}
	if examine()[1].Healthy() {
		t.Error("the binding lets Berth impersonate a user who was not named")
	}
}

func TestSignInIsCheckedAtTheProvider(t *testing.T) {
	issuer := idp.Start(t).Issuer()
	for _, c := range []struct {
		oidc    config.OIDC
		healthy bool
		words   string
	}{
		{config.OIDC{Issuer: issuer, AllowedGroups: []string{"ops", "shop"}}, true, "ok    members of ops, shop may sign in"},
		{config.OIDC{Issuer: issuer}, true, "note  without oidc.allowedGroups"},
		{config.OIDC{Issuer: issuer}, true, "note  without oidc.actAs"},
		{config.OIDC{Issuer: issuer + "/"}, false, "FAIL  oidc.issuer"},
		{config.OIDC{Issuer: "http://" + sandbox.Loopback(sandbox.FreePort())}, true, "note  the provider does not answer from here"},
	} {
		if report := ExamineSignIn(t.Context(), &c.oidc); report.Healthy() != c.healthy || !strings.Contains(report.String(), c.words) {
			t.Errorf("want %q, got:\n%s", c.words, report)
		}
	}
}
