package auth

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/oauth2-proxy/mockoidc"

	"berth/internal/config"
	"berth/internal/k8s"
	"berth/internal/problem"
)

// visit starts a sign-in and plays the browser's part at the provider.
func (r *rig) visit() (sealedFlow, state, code string) {
	r.t.Helper()
	location, sealedFlow, err := r.StartOIDC(r.t.Context())
	if err != nil {
		r.t.Fatal(err)
	}
	if method := must(url.Parse(location)).Query().Get("code_challenge_method"); method != "S256" {
		r.t.Errorf("PKCE method %q", method)
	}
	reply, err := http.DefaultTransport.RoundTrip(must(http.NewRequestWithContext(r.t.Context(), http.MethodGet, location, nil)))
	if err != nil {
		r.t.Fatal(err)
	}
	defer func() { _ = reply.Body.Close() }()
	back := must(reply.Location()).Query()
	return sealedFlow, back.Get("state"), back.Get("code")
}

func TestOIDCStartsOnOneReplicaAndEndsOnAnother(t *testing.T) {
	idp := must(mockoidc.Run())
	t.Cleanup(func() { _ = idp.Shutdown() })
	text := fmt.Sprintf("oidc: {issuer: %q, clientID: %q, clientSecret: %q, scopes: [email, groups], redirectURL: 'http://localhost/auth/oidc/callback'}",
		idp.Issuer(), idp.ClientID, idp.ClientSecret)
	one, other := newRig(t, text), newRig(t, text)
	refused := func(what, sealedFlow, state, code string) {
		t.Helper()
		wantRefusal(t, what, problem.Unauthorized, errOf(other.FinishOIDC(t.Context(), client, sealedFlow, state, code)))
	}

	sealedFlow, state, code := one.visit()
	secondFlow, secondState, secondCode := one.visit()
	refused("no cookie", "", state, code)
	refused("another browser's cookie", secondFlow, state, code)
	refused("another flow's code", sealedFlow, state, secondCode)
	grant := must(other.FinishOIDC(t.Context(), client, sealedFlow, state, code))
	one.wantCaller(grant.Token, k8s.Caller{User: "oidc:jane.doe@example.com", Groups: []string{"oidc:engineering", "oidc:design"}})
	refused("a code used twice", sealedFlow, state, code)

	idp.QueueUser(&mockoidc.MockUser{Subject: "2", Email: "someone@example.com"})
	sealedFlow, state, code = one.visit()
	refused("an email that is not verified", sealedFlow, state, code)

	other.clock = other.clock.Add(2 * FlowLifetime)
	refused("too late", secondFlow, secondState, secondCode)
}

func TestClaimsBecomeACaller(t *testing.T) {
	type identity = map[string]any
	for _, c := range []struct {
		name, claim, prefix string
		identity            identity
		want                k8s.Caller
	}{
		{"one group as a string", "email", "oidc:", identity{"email": "a@b", "email_verified": "true", "groups": "dev"}, k8s.Caller{User: "oidc:a@b", Groups: []string{"oidc:dev"}}},
		{"a name that is not an email", "sub", "id:", identity{"sub": "7"}, k8s.Caller{User: "id:7"}},
		{"reserved groups are dropped", "sub", "", identity{"sub": "7", "groups": []any{"system:masters", "", 3, "dev"}}, k8s.Caller{User: "7", Groups: []string{"dev"}}},
		{"a reserved name", "sub", "", identity{"sub": "system:admin"}, k8s.Caller{}},
		{"no name", "email", "oidc:", identity{"email_verified": true}, k8s.Caller{}},
		{"no word on the email", "email", "oidc:", identity{"email": "a@b"}, k8s.Caller{}},
	} {
		got, err := callerOf(c.identity, &config.OIDC{UsernameClaim: c.claim, GroupsClaim: "groups", Prefix: &c.prefix})
		if diff := cmp.Diff(c.want, got); diff != "" || (err != nil) != (c.want.User == "") {
			t.Errorf("%s: %v\n%s", c.name, err, diff)
		}
	}
}
