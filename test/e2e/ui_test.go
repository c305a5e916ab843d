package e2e

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"berth/test/harness"
)

func TestTheUIIsServedUnderTheBasePathWithAStrictPolicy(t *testing.T) {
	t.Parallel()
	berth := still(t).startBerth(t, harness.Options{Config: "basePath: /ops/berth"})
	origin := strings.TrimSuffix(berth.URL, "/ops/berth")
	stranger := &harness.Client{URL: origin, Header: http.Header{"Accept-Encoding": {"gzip"}}}

	var page *harness.Response
	nonces := map[string]bool{}
	for _, path := range []string{"", "/", "/object/apps/v1/Deployment/shop/web.v2/rules?cluster=eu%2Fshop"} {
		page = stranger.Get("/ops/berth" + path)
		policy := page.Header.Get("Content-Security-Policy")
		_, rest, _ := strings.Cut(policy, "'nonce-")
		nonce, _, _ := strings.Cut(rest, "'")
		body := string(page.Body)
		if page.Code != http.StatusOK || !strings.Contains(body, `<base href="/ops/berth/"`) || page.Header.Get("Cache-Control") != "no-store" {
			t.Fatalf("%q: %s", path, page)
		}
		if !strings.Contains(policy, "script-src 'self';") || strings.Contains(policy, "unsafe") {
			t.Errorf("%q has the policy %s", path, policy)
		}
		if nonce == "" || nonces[nonce] || !strings.Contains(body, `content="`+nonce+`"`) {
			t.Errorf("%q needs a nonce of its own, in the policy and in the page; it has %q", path, nonce)
		}
		nonces[nonce] = true
	}

	script := stranger.Get("/ops/berth/" + regexp.MustCompile(`assets/app[^"]+\.js`).FindString(string(page.Body)))
	if header := script.Header; script.Code != http.StatusOK || header.Get("Content-Encoding") != "gzip" ||
		!strings.Contains(header.Get("Content-Type"), "javascript") || !strings.Contains(header.Get("Cache-Control"), "immutable") {
		t.Errorf("the script came as %d with %v", script.Code, header)
	}

	for _, path := range []string{"/", "/ops/berthing", "/ops/berth/assets/gone.js", "/ops/berth/assets/", "/ops/berth/auth/nothing"} {
		if reply := stranger.Get(path); reply.Code != http.StatusNotFound {
			t.Errorf("%s is not a page, but got %d", path, reply.Code)
		}
	}
}
