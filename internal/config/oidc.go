package config

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
)

const (
	defaultPrefix = "oidc:"
	reservedName  = "must not start with system:, which Kubernetes reserves"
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
		o.Prefix = new(defaultPrefix)
	}
}

func (r *reader) normalizeAccess(o *OIDC, users []User) {
	if r.lines["oidc.allowedGroups"] != 0 && len(o.AllowedGroups) == 0 {
		r.fault("oidc.allowedGroups", "lists no group; to let everyone at the provider sign in, remove the key")
	}
	for i := range o.AllowedGroups {
		group, key := &o.AllowedGroups[i], fmt.Sprintf("oidc.allowedGroups[%d]", i)
		if trim(group); *o.Prefix == defaultPrefix {
			*group = strings.TrimPrefix(*group, defaultPrefix) // as copied from a RoleBinding
		}
		if r.normalizeName(key, group); IsReserved(*o.Prefix + *group) {
			r.fault(key, reservedName)
		}
	}
	if o.ActAs == "" {
		return
	}
	switch r.normalizeName("oidc.actAs", &o.ActAs); {
	case IsReserved(o.ActAs):
		r.fault("oidc.actAs", reservedName)
	case slices.ContainsFunc(users, func(user User) bool { return user.Name == o.ActAs }):
		r.fault("oidc.actAs", "a password user has this name, and everyone would get their rights")
	}
}

// ClusterGroups are the allowed groups as the cluster sees them.
func (o *OIDC) ClusterGroups() []string {
	groups := make([]string, len(o.AllowedGroups))
	for i, group := range o.AllowedGroups {
		groups[i] = *o.Prefix + group
	}
	return groups
}

// IsReserved reports whether a user's or group's name is one of Kubernetes' own, such as system:masters.
func IsReserved(name string) bool { return strings.HasPrefix(name, "system:") }
