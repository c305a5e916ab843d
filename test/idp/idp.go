// Package idp is an OIDC provider on loopback that says about people whatever a test tells it to.
package idp

import (
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"sync"
	"testing"

	"github.com/golang-jwt/jwt/v5"
	"github.com/oauth2-proxy/mockoidc"

	"berth/test/harness"
)

// Claims are what a provider says about someone.
type Claims = map[string]any

// A Person has the claims of an ID token and those of userinfo. Both get the same sub, unless they name one.
type Person struct{ IDToken, Userinfo Claims }

// Member has a verified email address and groups, all in the ID token.
func Member(email string, groups ...string) Person {
	return Person{IDToken: Claims{"email": email, "email_verified": true, "groups": groups}}
}

type user struct{ person Person }

func (user) ID() string { return "subject-1" }

func (u user) Userinfo([]string) ([]byte, error) {
	claims := Claims{"sub": u.ID()}
	maps.Copy(claims, u.person.Userinfo)
	return json.Marshal(claims)
}

func (u user) Claims(_ []string, base *mockoidc.IDTokenClaims) (jwt.Claims, error) {
	claims := jwt.MapClaims{"iss": base.Issuer, "sub": base.Subject, "aud": base.Audience, "exp": base.ExpiresAt, "iat": base.IssuedAt, "nonce": base.Nonce}
	maps.Copy(claims, u.person.IDToken)
	return claims, nil
}

// A Provider lasts until its test ends.
type Provider struct {
	*mockoidc.MockOIDC
	t      *testing.T
	broken sync.Map
}

// Start runs a provider.
func Start(t *testing.T) *Provider {
	t.Helper()
	mock, err := mockoidc.NewServer(nil)
	p := &Provider{MockOIDC: mock, t: t}
	p.must(err)
	p.must(mock.AddMiddleware(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(out http.ResponseWriter, request *http.Request) {
			handler, _ := p.broken.LoadOrStore(request.URL.Path, next)
			handler.(http.Handler).ServeHTTP(out, request)
		})
	}))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	p.must(err)
	p.must(mock.Start(listener, nil))
	t.Cleanup(func() { _ = mock.Server.Close() })
	return p
}

func (p *Provider) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// Break has a handler answer in place of one of mockoidc's endpoints.
func (p *Provider) Break(endpoint string, handler http.HandlerFunc) {
	p.broken.Store(endpoint, handler)
}

// Config is the oidc section of a config file, with more keys in flow YAML.
func (p *Provider) Config(more string) string {
	return fmt.Sprintf("oidc: {issuer: %q, clientID: %q, clientSecret: %q, redirectURL: 'http://127.0.0.1/auth/oidc/callback', %s}\n",
		p.Issuer(), p.ClientID, p.ClientSecret, more)
}

// Authorize plays a person's browser at the provider, and gives the answer that it is sent back with.
func (p *Provider) Authorize(location string, person Person) (state, code string) {
	p.t.Helper()
	p.QueueUser(user{person})
	back, _ := p.redirect(location)
	return back.Query().Get("state"), back.Query().Get("code")
}

// SignIn takes a person through the whole flow of a Berth, and gives its last reply.
func (p *Provider) SignIn(berthURL string, person Person) *harness.Response {
	p.t.Helper()
	location, cookies := p.redirect(berthURL + "/auth/oidc/login")
	if len(cookies) == 0 {
		p.t.Fatalf("the browser was sent to %s", location)
	}
	state, code := p.Authorize(location.String(), person)
	page := harness.Client{URL: berthURL, Header: http.Header{"Cookie": {cookies[0].Name + "=" + cookies[0].Value}}}
	return page.Post("/auth/oidc/finish", map[string]string{"code": code, "state": state})
}

// Client signs a person in to a Berth.
func (p *Provider) Client(berthURL string, person Person) *harness.Client {
	p.t.Helper()
	token, _ := p.SignIn(berthURL, person).OK(p.t).At("token").(string)
	return &harness.Client{URL: berthURL, Bearer: token}
}

func (p *Provider) redirect(address string) (*url.URL, []*http.Cookie) {
	p.t.Helper()
	request, err := http.NewRequestWithContext(p.t.Context(), http.MethodGet, address, nil)
	p.must(err)
	reply, err := http.DefaultTransport.RoundTrip(request)
	p.must(err)
	defer reply.Body.Close()
	location, err := reply.Location()
	p.must(err)
	return location, reply.Cookies()
}
