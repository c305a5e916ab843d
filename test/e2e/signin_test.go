package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/oauth2-proxy/mockoidc"
	"golang.org/x/crypto/bcrypt"
	"k8s.io/client-go/rest"

	"berth/test/harness"
	"berth/test/sandbox"
)

// passwordUser is the config of one user, alice.
func passwordUser(t *testing.T, password, group string) string {
	t.Helper()
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.MinCost)
	must(t, err)
	return fmt.Sprintf("users: [{name: alice, passwordHash: %s, groups: [%s]}]\n", hash, group)
}

func signedIn(t *testing.T, berth *harness.Berth, reply *harness.Response) *harness.Client {
	t.Helper()
	token, _ := reply.OK(t).At("token").(string)
	return &harness.Client{URL: berth.URL, Bearer: token}
}

func logHoldsNone(t *testing.T, berth *harness.Berth, secrets ...string) {
	t.Helper()
	for _, secret := range secrets {
		if strings.Contains(berth.Log(), secret) {
			t.Errorf("the log holds %q:\n%s", secret, berth.Log())
		}
	}
}

func TestThePrintedLinkSignsInOnceAndIsNeverPrintedInAPod(t *testing.T) {
	t.Parallel()
	w := still(t)
	berth := w.startBerth(t, harness.Options{})
	stranger, body := &harness.Client{URL: berth.URL}, map[string]string{"code": awaitLog(t, berth, berth.URL+`/#link=(\w+)`)[1]}
	me := signedIn(t, berth, stranger.Post("/auth/link", body)).Get("/auth/me").OK(t)
	harness.Same(t, []any{me.At("user"), me.At("source"), me.At("readOnly")}, "[(kubeconfig), link, false]")
	stranger.Post("/auth/link", body).Refused(t, 401, "Unauthorized")

	inPod := w.startBerth(t, harness.Options{Env: []string{"KUBERNETES_SERVICE_HOST=127.0.0.1"}})
	awaitLog(t, inPod, "is serving at")
	logHoldsNone(t, inPod, "#link=")
}

func TestAPasswordUserHasTheirGroupsRightsUntilRemoved(t *testing.T) {
	t.Parallel()
	w := still(t)
	namespace, group := w.namespace(t), unique("team")
	w.letEdit(t, namespace, "Group", group)
	own, other := w.workload(t, "Deployment", namespace, "", ""), w.deployment(t, "")
	berth := w.startBerth(t, harness.Options{Config: passwordUser(t, "right-secret", group)})
	stranger := &harness.Client{URL: berth.URL}
	harness.Same(t, stranger.Get("/auth/methods").OK(t).At(""), "{password: true, oidc: false}")
	stranger.Post("/auth/login", "{username: misplaced-secret, password: wrong-secret}").Refused(t, 401, "Unauthorized")

	alice := signedIn(t, berth, stranger.Post("/auth/login", "{username: alice, password: right-secret}"))
	alice.Post(own.Path("add_tolerations"), "{key: gpu}").OK(t)
	alice.Get(other.Path("list_tolerations")).Refused(t, 403, "Forbidden")
	harness.Same(t, alice.Get(own.Path("list_history")).At("rows.0.user"), "alice")
	stranger.Get("/auth/me?token="+alice.Bearer).Refused(t, 401, "Unauthorized")

	must(t, os.WriteFile(berth.ConfigFile(), []byte("users: []"), 0o600))
	alice.Get(own.Path("list_tolerations")).Refused(t, 401, "Unauthorized")
	logHoldsNone(t, berth, "right-secret", "wrong-secret", "misplaced-secret", alice.Bearer, berth.Bearer, "$2a$", w.cluster.Config.BearerToken)
}

func TestFailedLoginsAreLimitedByTheAddressThatCanBeBelieved(t *testing.T) {
	t.Parallel()
	w := still(t)
	for proxies, want := range map[string]int{"": 429, "127.0.0.1": 200} {
		berth := w.startBerth(t, harness.Options{Config: passwordUser(t, "right", "dev") + "trustedProxies: [" + proxies + "]"})
		from := func(address, password string) *harness.Response {
			client := harness.Client{URL: berth.URL, Header: http.Header{"X-Forwarded-For": {address}}}
			return client.Post("/auth/login", "{username: alice, password: "+password+"}")
		}
		reply := from("192.0.2.1", "wrong")
		for i := 0; i < 20 && reply.Code == http.StatusUnauthorized; i++ {
			reply = from("192.0.2.1", "wrong")
		}
		if reply.Refused(t, 429, "TooManyRequests").Header.Get("Retry-After") == "" {
			t.Error("no Retry-After")
		}
		if got := from("192.0.2.2", "right"); got.Code != want {
			t.Errorf("trusting %q, another address got %s", proxies, got)
		}
	}
}

func TestAKubernetesTokenIsGoodForItsClusterAlone(t *testing.T) {
	t.Parallel()
	w := still(t)
	namespace, kubeconfig := w.namespace(t), t.TempDir()+"/kubeconfig"
	account, err := w.cluster.ServiceAccount(t.Context(), namespace, "robot")
	must(t, err)
	w.letEdit(t, namespace, "User", "system:serviceaccount:"+namespace+":robot")
	must(t, sandbox.WriteKubeconfig(kubeconfig, map[string]*rest.Config{"sandbox": w.cluster.Config, "twin": w.cluster.Config}))
	berth := w.startBerth(t, harness.Options{Kubeconfigs: []string{kubeconfig}})
	login := func(cluster, token string) *harness.Response {
		return (&harness.Client{URL: berth.URL}).Post("/auth/login", map[string]string{"cluster": cluster, "token": token})
	}
	if wrong, absent := login("sandbox", "wrong-secret"), login("absent", account.BearerToken); wrong.Code != 401 || wrong.String() != absent.String() {
		t.Errorf("a wrong token got %s, and a wrong cluster %s", wrong, absent)
	}

	robot, own := signedIn(t, berth, login("sandbox", account.BearerToken)), w.workload(t, "Deployment", namespace, "", "")
	robot.Post(own.Path("add_tolerations"), "{key: gpu}").OK(t)
	robot.Get(w.deployment(t, "").Path("list_tolerations")).Refused(t, 403, "Forbidden")
	harness.Same(t, robot.Get("/k8s/clusters").At("count"), "1")
	if own.Cluster = "twin"; robot.Get(own.Path("list_tolerations")).Code == http.StatusOK {
		t.Error("the token works on another cluster")
	}
	logHoldsNone(t, berth, "wrong-secret", account.BearerToken, robot.Bearer)
}

func TestOIDCAcrossTwoReplicasUnderABasePath(t *testing.T) {
	t.Parallel()
	w := still(t)
	provider, err := mockoidc.Run()
	must(t, err)
	t.Cleanup(func() { _ = provider.Shutdown() })
	namespace, address := w.namespace(t), sandbox.Loopback(sandbox.FreePort())
	w.letEdit(t, namespace, "Group", "oidc:engineering")
	config := fmt.Sprintf("basePath: /berth\noidc: {issuer: %q, clientID: %q, clientSecret: %q, scopes: [email, groups], redirectURL: 'http://%s/berth/auth/oidc/callback'}",
		provider.Issuer(), provider.ClientID, provider.ClientSecret, address)
	first, second := w.startBerth(t, harness.Options{Config: config}), w.startBerth(t, harness.Options{Config: config, Address: address})
	second.URL += "/berth"

	jar, err := cookiejar.New(nil)
	must(t, err)
	var landing *url.URL
	browser := &http.Client{Jar: jar, CheckRedirect: func(next *http.Request, _ []*http.Request) error {
		if landing = next.URL; landing.Fragment != "" {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	fetchWith(t, browser, first.URL+"/berth/auth/oidc/login")
	answer, err := url.ParseQuery(landing.EscapedFragment())
	if err != nil || landing.Path != "/berth/" || landing.RawQuery != "" {
		t.Fatalf("the browser landed on %s", landing)
	}
	body, page := map[string]string{"code": answer.Get("code"), "state": answer.Get("state")}, &harness.Client{URL: second.URL}
	page.Post("/auth/oidc/finish", body).Refused(t, 401, "Unauthorized", "this browser")
	page.Header = http.Header{"Cookie": {jar.Cookies(landing.JoinPath("auth/oidc/finish"))[0].String()}}

	jane := signedIn(t, second, page.Post("/auth/oidc/finish", body))
	harness.Same(t, jane.Get("/auth/me").At("user"), "'oidc:jane.doe@example.com'")
	jane.Post(w.workload(t, "Deployment", namespace, "", "").Path("add_tolerations"), "{key: gpu}").OK(t)
	page.Post("/auth/oidc/finish", body).Refused(t, 401, "Unauthorized")
	logHoldsNone(t, second, provider.ClientSecret, body["code"], jane.Bearer)
}

func fetchWith(t *testing.T, client *http.Client, address string) (status int, connection *tls.ConnectionState) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	must(t, err)
	reply, err := client.Do(request)
	must(t, err)
	_, err = io.Copy(io.Discard, reply.Body)
	must(t, err)
	must(t, reply.Body.Close())
	return reply.StatusCode, reply.TLS
}

func TestTLSServesARenewedCertificate(t *testing.T) {
	t.Parallel()
	authority, folder, roots := sandbox.NewAuthority("test"), t.TempDir(), x509.NewCertPool()
	roots.AppendCertsFromPEM(authority.Cert)
	must(t, authority.Server().Write(folder, "tls"))
	berth := still(t).startBerth(t, harness.Options{Config: fmt.Sprintf("tls: {certFile: %[1]s/tls.crt, keyFile: %[1]s/tls.key}", folder)})
	home := awaitLog(t, berth, `(https://\S+/)#link=`)[1]
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}}
	status, _ := fetchWith(t, client, home+"healthz")
	harness.Same(t, status, "200")

	must(t, authority.Server("renewed.example").Write(folder, "tls"))
	must(t, berth.Await(func() error {
		_, connection := fetchWith(t, client, home+"healthz")
		return connection.PeerCertificates[0].VerifyHostname("renewed.example")
	}))
}
