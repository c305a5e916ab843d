package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/oauth2-proxy/mockoidc"

	"berth/internal/config"
	"berth/internal/k8s"
	"berth/internal/problem"
	"berth/test/idp"
)

// visit starts a sign-in and plays the browser's part at the provider.
func (r *rig) visit(provider *idp.Provider, person idp.Person) (sealedFlow, state, code string) {
	r.t.Helper()
	location, sealedFlow, err := r.StartOIDC(r.t.Context())
	if err != nil {
		r.t.Fatal(err)
	}
	if method := must(url.Parse(location)).Query().Get("code_challenge_method"); method != "S256" {
		r.t.Errorf("PKCE method %q", method)
	}
	state, code = provider.Authorize(location, person)
	return sealedFlow, state, code
}

func (r *rig) signIn(provider *idp.Provider, person idp.Person) (Grant, error) {
	r.t.Helper()
	sealedFlow, state, code := r.visit(provider, person)
	return r.FinishOIDC(r.t.Context(), client, sealedFlow, state, code)
}

func wantWords(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want %q", err, words)
	}
}

func TestOIDCStartsOnOneReplicaAndEndsOnAnother(t *testing.T) {
	provider, jane := idp.Start(t), idp.Member("jane@example.com", "engineering", "design")
	one, other := newRig(t, provider.Config("")), newRig(t, provider.Config(""))
	refused := func(what, sealedFlow, state, code string) {
		t.Helper()
		wantRefusal(t, what, problem.Unauthorized, errOf(other.FinishOIDC(t.Context(), client, sealedFlow, state, code)))
	}

	sealedFlow, state, code := one.visit(provider, jane)
	secondFlow, secondState, secondCode := one.visit(provider, jane)
	refused("no cookie", "", state, code)
	refused("another browser's cookie", secondFlow, state, code)
	refused("another flow's code", sealedFlow, state, secondCode)
	grant := must(other.FinishOIDC(t.Context(), client, sealedFlow, state, code))
	one.wantCaller(grant.Token, k8s.Caller{User: "oidc:jane@example.com", Groups: []string{"oidc:engineering", "oidc:design"}})
	refused("a code used twice", sealedFlow, state, code)

	other.clock = other.clock.Add(2 * FlowLifetime)
	refused("too late", secondFlow, secondState, secondCode)
}

func TestClaimsBecomeACaller(t *testing.T) {
	for _, c := range []struct {
		name, claim, prefix string
		claimed             identity
		want                k8s.Caller
	}{
		{"one group as a string", "email", "oidc:", identity{"email": "a@b", "email_verified": "true", "groups": "dev"}, k8s.Caller{User: "oidc:a@b", Groups: []string{"oidc:dev"}}},
		{"a name that is not an email", "sub", "id:", identity{"sub": "7", "email_verified": false}, k8s.Caller{User: "id:7"}},
		{"reserved groups are dropped", "sub", "", identity{"sub": "7", "groups": []any{"system:masters", "", 3, "dev"}}, k8s.Caller{User: "7", Groups: []string{"dev"}}},
		{"a reserved name", "sub", "", identity{"sub": "system:admin"}, k8s.Caller{}},
		{"no name", "email", "oidc:", identity{"email_verified": true}, k8s.Caller{}},
		{"no word on the email", "email", "oidc:", identity{"email": "a@b"}, k8s.Caller{User: "oidc:a@b"}},
		{"an email that is not verified", "email", "oidc:", identity{"email": "a@b", "email_verified": false}, k8s.Caller{}},
		{"the same as a string", "email", "oidc:", identity{"email": "a@b", "email_verified": "false"}, k8s.Caller{}},
		{"the same as null", "email", "oidc:", identity{"email": "a@b", "email_verified": nil}, k8s.Caller{}},
		{"another claim is kept elsewhere", "sub", "", identity{"sub": "7", "_claim_names": map[string]any{"address": "src1"}}, k8s.Caller{User: "7"}},
	} {
		got, err := c.claimed.caller(&config.OIDC{UsernameClaim: c.claim, GroupsClaim: "groups", Prefix: &c.prefix})
		if diff := cmp.Diff(c.want, got); diff != "" || (err != nil) != (c.want.User == "") {
			t.Errorf("%s: %v\n%s", c.name, err, diff)
		}
	}
}

func TestUserinfoFillsInWhatTheIDTokenLacks(t *testing.T) {
	provider := idp.Start(t)
	r := newRig(t, provider.Config(""))
	thin := idp.Claims{"email": "ann@example.com", "groups": nil}
	grant := must(r.signIn(provider, idp.Person{IDToken: thin, Userinfo: idp.Claims{"email": "other@example.com", "groups": []string{"ops"}}}))
	r.wantCaller(grant.Token, k8s.Caller{User: "oidc:ann@example.com", Groups: []string{"oidc:ops"}})
	for _, subject := range []any{"someone-else", "", nil} {
		wantWords(t, errOf(r.signIn(provider, idp.Person{IDToken: thin, Userinfo: idp.Claims{"sub": subject, "groups": []string{"admins"}}})), "someone other")
	}

	provider.Break(mockoidc.UserinfoEndpoint, func(http.ResponseWriter, *http.Request) { t.Error("userinfo was asked about a complete ID token") })
	must(r.signIn(provider, idp.Member("ann@example.com", "ops")))
}

func TestASessionFollowsTheAllowedGroupsOfTheRunningConfig(t *testing.T) {
	provider := idp.Start(t)
	token := must(newRig(t, provider.Config("")).signIn(provider, idp.Member("ann@example.com", "ops", "chess"))).Token
	newRig(t, provider.Config("allowedGroups: [shop, ops], actAs: shared")).
		wantCaller(token, k8s.Caller{User: "oidc:ann@example.com", ActAs: "shared", Groups: []string{"oidc:ops"}})
	wantRefusal(t, "no group is left", problem.Unauthorized, errOf(newRig(t, provider.Config("allowedGroups: [shop]")).Verify(token)))
}

func objectIDs(n int) []string {
	ids := make([]string, n)
	for i := range ids {
		var b [16]byte
		_, _ = rand.Read(b[:])
		ids[i] = fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
	}
	return ids
}

func TestATokenFitsThroughAnIngress(t *testing.T) {
	provider, groups := idp.Start(t), objectIDs(1000)
	allowing := newRig(t, provider.Config("allowedGroups: ["+groups[999]+"]"))
	if token := must(allowing.signIn(provider, idp.Member("ann@example.com", groups...))).Token; len(token) > 512 {
		t.Errorf("with allowedGroups, the token has %d bytes", len(token))
	}

	open := newRig(t, provider.Config("prefix: ''"))
	token := must(open.signIn(provider, idp.Member("ann@example.com", groups[:200]...))).Token
	open.wantCaller(token, k8s.Caller{User: "ann@example.com", Groups: groups[:200]})
	if header := "Authorization: Bearer " + token + "\r\n"; len(header) > 8<<10 {
		t.Errorf("with 200 groups, the header has %d bytes", len(header))
	}
	wantWords(t, errOf(open.signIn(provider, idp.Member("ann@example.com", groups...))), "oidc.allowedGroups")
}

func TestAProviderThatFailsIsNamedAsTheCause(t *testing.T) {
	failing := func(status int) http.HandlerFunc {
		return func(out http.ResponseWriter, _ *http.Request) { http.Error(out, "echoed-secret", status) }
	}
	hanging := func(_ http.ResponseWriter, request *http.Request) {
		_, _ = io.Copy(io.Discard, request.Body)
		<-request.Context().Done()
	}
	for _, c := range []struct {
		endpoint string
		handler  http.HandlerFunc
		reason   problem.Reason
		words    string
	}{
		{mockoidc.DiscoveryEndpoint, failing(500), problem.ClusterUnavailable, "failed with the error 500"},
		{mockoidc.TokenEndpoint, failing(500), problem.ClusterUnavailable, "failed with the error 500"},
		{mockoidc.UserinfoEndpoint, failing(503), problem.ClusterUnavailable, "failed with the error 503"},
		{mockoidc.JWKSEndpoint, failing(500), problem.ClusterUnavailable, "cannot be used now"},
		{mockoidc.TokenEndpoint, failing(404), problem.Unauthorized, "gave no reason"},
		{mockoidc.DiscoveryEndpoint, hanging, problem.ClusterUnavailable, "did not answer in time"},
		{mockoidc.TokenEndpoint, hanging, problem.ClusterUnavailable, "did not answer in time"},
		{mockoidc.UserinfoEndpoint, hanging, problem.ClusterUnavailable, "did not answer in time"},
		{mockoidc.JWKSEndpoint, hanging, problem.ClusterUnavailable, "did not answer in time"},
	} {
		t.Run(c.endpoint+" "+c.words, func(t *testing.T) {
			t.Parallel()
			provider := idp.Start(t)
			provider.Break(c.endpoint, c.handler)
			r := newRig(t, provider.Config(""))
			ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
			defer cancel()
			location, sealedFlow, err := r.StartOIDC(ctx)
			if err == nil {
				state, code := provider.Authorize(location, idp.Person{IDToken: idp.Claims{"email": "ann@example.com"}})
				_, err = r.FinishOIDC(ctx, client, sealedFlow, state, code)
			}
			wantRefusal(t, "the reason", c.reason, err)
			wantWords(t, err, c.words)
			if logged := fmt.Sprint(err, errors.Unwrap(err)); strings.Contains(logged, "echoed-secret") {
				t.Errorf("the provider's page would be logged: %s", logged)
			}
		})
	}
}
