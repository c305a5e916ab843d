// Package config reads Berth's config file. A wrong file is refused with its line and key.
// Users and presets follow the file while Berth runs; every other key is read once, at start.
package config

import (
	"time"

	"berth/internal/kinds"
	"berth/internal/presets"
)

// Format is the newest version of the file's layout that this release reads.
const Format = 1

// Config is what the config file says, with defaults filled in and paths made absolute.
// It is shared: callers must not modify it.
type Config struct {
	Format int    `yaml:"format"`
	Listen string `yaml:"listen"`
	// BasePath is empty, or starts with a slash and does not end with one.
	BasePath    string   `yaml:"basePath"`
	Kubeconfigs []string `yaml:"kubeconfigs"`
	// TrustedProxies are the addresses and CIDR ranges whose X-Forwarded-For is believed.
	TrustedProxies []string `yaml:"trustedProxies"`
	ReadOnly       bool     `yaml:"readOnly"`
	TLS            TLS      `yaml:"tls"`
	// StateDir is the folder that holds Berth's records. Empty is the user's state folder.
	StateDir string `yaml:"stateDir"`
	// StateNamespace holds the records in place of a folder, in the context StateCluster or else the pod's own cluster.
	StateNamespace string `yaml:"stateNamespace"`
	StateCluster   string `yaml:"stateCluster"`
	// RequestTimeout bounds the arrival of a request, and the work on one that is not a stream, a bulk change or a rename.
	RequestTimeout time.Duration `yaml:"requestTimeout"`
	// ShutdownDelay is how long Berth goes on serving, unready, after it is told to stop.
	ShutdownDelay time.Duration `yaml:"shutdownDelay"`
	// SessionTTL is how long a sign-in lasts.
	SessionTTL time.Duration `yaml:"sessionTTL"`
	Users      []User        `yaml:"users"`
	OIDC       *OIDC         `yaml:"oidc"`
	// Presets are added to the built-in ones, and replace those of the same name.
	Presets []presets.Preset `yaml:"presets"`
	// Kinds are added to the built-in catalogue, and take precedence over its rows.
	Kinds []kinds.Kind `yaml:"kinds"`
	// Pools are the node groups that an autoscaler can grow, beside Karpenter's.
	Pools []DeclaredPool `yaml:"pools"`
	// CountAllFindings lets a scrape of /metrics load the clusters that nobody has used yet, to count their findings.
	CountAllFindings bool `yaml:"countAllFindings"`
}

// TLS names the PEM files to serve HTTPS with. Both are set, or neither.
type TLS struct {
	CertFile string `yaml:"certFile"`
	KeyFile  string `yaml:"keyFile"`
}

// A User signs in with a password, and is impersonated under Name with Groups.
type User struct {
	Name         string   `yaml:"name"`
	PasswordHash string   `yaml:"passwordHash"`
	Groups       []string `yaml:"groups"`
}

// OIDC describes the provider that people may sign in through.
type OIDC struct {
	// Name labels the sign-in button.
	Name         string `yaml:"name"`
	Issuer       string `yaml:"issuer"`
	ClientID     string `yaml:"clientID"`
	ClientSecret string `yaml:"clientSecret"`
	// ClientSecretFile is read into ClientSecret at start.
	ClientSecretFile string `yaml:"clientSecretFile"`
	// RedirectURL is Berth's address as browsers see it, followed by CallbackPath.
	RedirectURL   string   `yaml:"redirectURL"`
	Scopes        []string `yaml:"scopes"`
	UsernameClaim string   `yaml:"usernameClaim"`
	GroupsClaim   string   `yaml:"groupsClaim"`
	// Prefix goes before the name and each group. It is never nil once the file is read.
	Prefix *string `yaml:"prefix"`
	// AllowedGroups, as the provider names them, may sign in, and no others are passed to the cluster. Empty allows all.
	AllowedGroups []string `yaml:"allowedGroups"`
	// ActAs is the one Kubernetes user who is impersonated for everyone. It gets no prefix.
	ActAs string `yaml:"actAs"`
}

// CallbackPath is the route to which an OIDC provider sends the browser back.
const CallbackPath = "/auth/oidc/callback"

func defaults() *Config {
	return &Config{Format: Format, Listen: "127.0.0.1:8080", RequestTimeout: 30 * time.Second, SessionTTL: 12 * time.Hour}
}

// User finds a password user by name.
func (c *Config) User(name string) (User, bool) {
	for _, user := range c.Users {
		if user.Name == name {
			return user, true
		}
	}
	return User{}, false
}
