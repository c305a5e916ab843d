package e2e

import (
	"net/http"
	"testing"

	"berth/test/harness"
)

func TestASignOutEndsATokensStreamsAndJobsOnEveryReplica(t *testing.T) {
	t.Parallel()
	w := still(t)
	start, _ := w.replicas(t)
	first, second, namespace, user := start(), start(), w.namespace(t), unique("ann")
	w.letEdit(t, namespace, "User", user)
	ended, kept, apps := first.As(user), first.As(user), w.apps(t, namespace, "", "")
	at := func(berth *harness.Berth) *harness.Client {
		return &harness.Client{URL: berth.URL, Bearer: ended.Bearer}
	}
	plan := planBatch(t, w.berth.Client, targetsOf(apps...), tolerateSpot).as(ended)
	plan.detach("wave: 1").OK(t)
	observer := plan.as(kept)
	observer.becomes("rows.0.state", "waiting")
	stream := follow(t, ended, "?ns="+namespace)

	harness.Same(t, at(second).Do(http.MethodPost, "/auth/logout", "").OK(t).At("user"), user)
	at(second).Get("/auth/me").Refused(t, 401, "Unauthorized", "signed out")
	if !stream("signed out") {
		t.Error("the stream on the other replica does not say that its token was signed out")
	}
	observer.becomes("stopped", "cancelled")
	harness.Same(t, generations(apps), "[2, 1]")
	ended.Get(apps[0].Path("list_tolerations")).Refused(t, 401, "Unauthorized", "signed out")

	first.Kill()
	second.Kill()
	at(start()).Get("/auth/me").Refused(t, 401, "Unauthorized", "signed out")
	awaitLog(t, second, `"msg":"signed out".*"address":"127.0.0.1","user":"`+user)
	logHoldsNone(t, second, ended.Bearer)
}

func TestTheAuditLogBelievesOnlyATrustedProxyAboutTheAddress(t *testing.T) {
	t.Parallel()
	w := still(t)
	for proxies, want := range map[string]string{"": "127.0.0.1", "127.0.0.1": "192.0.2.7"} {
		berth := w.startBerth(t, harness.Options{Config: "trustedProxies: [" + proxies + "]"})
		berth.Header = http.Header{"X-Forwarded-For": {"198.51.100.1, 192.0.2.7"}}
		berth.Post(w.deployment(t, "").Path("add_tolerations"), "{key: gpu}").OK(t)
		harness.Same(t, awaitLog(t, berth, `"msg":"audit".*"address":"(.*?)".*"outcome":"changed"`)[1], want)
	}
}
