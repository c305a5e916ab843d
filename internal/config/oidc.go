package config

import (
	"cmp"
	"net/url"
	"os"
	"slices"
	"strings"
)

func (r *reader) normalizeProvider(o *OIDC, basePath string) {
	trim(&o.Issuer, &o.RedirectURL, &o.ClientSecret)
	r.normalizeName("oidc.clientID", &o.ClientID)
	issuer, err := url.Parse(o.Issuer)
	if err != nil || issuer.Host == "" || issuer.Scheme != "https" && (issuer.Scheme != "http" || !IsLoopback(issuer.Hostname())) {
		r.fault("oidc.issuer", "must be an https address (http is allowed on loopback)")
	}
	back, err := url.Parse(o.RedirectURL)
	if err != nil || back.Host == "" || back.Path != basePath+CallbackPath {
		r.fault("oidc.redirectURL", "must be Berth's address as browsers see it, in the form https://HOST%s%s", basePath, CallbackPath)
	}
	if o.ClientSecretFile = r.resolve(o.ClientSecretFile); o.ClientSecretFile == "" {
		return
	}
	secret, err := os.ReadFile(o.ClientSecretFile)
	if o.ClientSecret != "" {
		r.fault("oidc.clientSecretFile", "cannot be set together with clientSecret")
	} else if err != nil {
		r.fault("oidc.clientSecretFile", "%v", err)
	}
	o.ClientSecret = strings.TrimSpace(string(secret))
}

func (r *reader) normalizeClaims(o *OIDC) {
	trim(&o.UsernameClaim, &o.GroupsClaim)
	o.UsernameClaim, o.GroupsClaim = cmp.Or(o.UsernameClaim, "email"), cmp.Or(o.GroupsClaim, "groups")
	if o.Scopes == nil {
		o.Scopes = []string{"email", "profile"}
	}
	if !slices.Contains(o.Scopes, "openid") {
		o.Scopes = slices.Insert(o.Scopes, 0, "openid")
	}
	if o.Prefix == nil {
		o.Prefix = new("oidc:")
	}
}
