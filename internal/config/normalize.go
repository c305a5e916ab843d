package config

import (
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"k8s.io/apimachinery/pkg/util/validation"
)

var (
	plainPath  = regexp.MustCompile(`^(/[\w~-][\w.~-]*)*$`)
	bcryptHash = regexp.MustCompile(`^\$2[aby]\$(0[4-9]|1\d)\$[./A-Za-z0-9]{53}$`)
)

// normalize checks the values, and puts each in the one form that the rest of Berth expects.
func (r *reader) normalize(c *Config) {
	if c.Format != Format {
		r.fault("format", "this release of Berth reads format %d", Format)
	}
	if c.SessionTTL < time.Second {
		r.fault("sessionTTL", "must be at least 1s")
	}
	if c.RequestTimeout < time.Second {
		r.fault("requestTimeout", "must be at least 1s")
	}
	if c.ShutdownDelay < 0 {
		r.fault("shutdownDelay", "must not be negative")
	}
	for i, path := range c.Kubeconfigs {
		if c.Kubeconfigs[i] = r.resolve(path); c.Kubeconfigs[i] == "" {
			r.fault(fmt.Sprintf("kubeconfigs[%d]", i), "must name a file")
		}
	}
	r.normalizeServer(c)
	r.normalizeState(c)
	r.normalizeUsers(c.Users)
	for i := range c.Pools {
		r.normalizePool(fmt.Sprintf("pools[%d]", i), &c.Pools[i])
	}
	for i, preset := range c.Presets {
		if key, err := preset.Validate(); err != nil {
			r.fault(fmt.Sprintf("presets[%d].%s", i, key), "%v", err)
		}
	}
	for i, kind := range c.Kinds {
		if err := kind.Validate(); err != nil {
			r.fault(fmt.Sprintf("kinds[%d]", i), "%v", err)
		}
	}
	if c.OIDC != nil {
		r.normalizeProvider(c.OIDC, c.BasePath)
		r.normalizeClaims(c.OIDC)
		r.normalizeAccess(c.OIDC, c.Users)
	}
}

func (r *reader) normalizeServer(c *Config) {
	trim(&c.Listen, &c.BasePath)
	_, port, _ := net.SplitHostPort(c.Listen)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		r.fault("listen", "must be HOST:PORT, such as 127.0.0.1:8080")
	}
	if c.BasePath = strings.TrimSuffix("/"+strings.Trim(c.BasePath, "/"), "/"); !plainPath.MatchString(c.BasePath) {
		r.fault("basePath", "must be a plain path, such as /berth")
	}
	for i := range c.TrustedProxies {
		trim(&c.TrustedProxies[i])
		if _, err := netip.ParsePrefix(c.TrustedProxies[i]); err != nil && net.ParseIP(c.TrustedProxies[i]) == nil {
			r.fault(fmt.Sprintf("trustedProxies[%d]", i), "must be an IP address or a range, such as 10.0.0.0/8")
		}
	}
	c.TLS = TLS{CertFile: r.resolve(c.TLS.CertFile), KeyFile: r.resolve(c.TLS.KeyFile)}
	if (c.TLS.CertFile == "") != (c.TLS.KeyFile == "") {
		r.fault("tls", "needs both certFile and keyFile")
	}
}

func (r *reader) normalizeState(c *Config) {
	trim(&c.StateNamespace, &c.StateCluster)
	switch c.StateDir = r.resolve(c.StateDir); {
	case c.StateNamespace == "" && c.StateCluster != "":
		r.fault("stateCluster", "needs stateNamespace")
	case c.StateNamespace == "":
	case c.StateDir != "":
		r.fault("stateDir", "cannot be set together with stateNamespace")
	case len(validation.IsDNS1123Label(c.StateNamespace)) > 0:
		r.fault("stateNamespace", "must be the name of a namespace")
	}
}

func (r *reader) normalizeUsers(users []User) {
	listed := map[string]bool{}
	for i := range users {
		user, key := &users[i], fmt.Sprintf("users[%d]", i)
		r.normalizeName(key+".name", &user.Name)
		if listed[user.Name] {
			r.fault(key+".name", "another user has this name")
		}
		listed[user.Name] = true
		if trim(&user.PasswordHash); !bcryptHash.MatchString(user.PasswordHash) {
			r.fault(key+".passwordHash", "must be a bcrypt hash; make one with berth hash-password")
		}
		for j := range user.Groups {
			r.normalizeName(fmt.Sprintf("%s.groups[%d]", key, j), &user.Groups[j])
		}
	}
}

func (r *reader) normalizeName(key string, name *string) {
	if trim(name); !IsName(*name) {
		r.fault(key, "must be one line, and not empty")
	}
}

// IsName reports whether a user's or group's name survives the trip in an impersonation header.
func IsName(name string) bool {
	return name != "" && name == strings.TrimSpace(name) && !strings.ContainsFunc(name, unicode.IsControl)
}

// IsLoopback reports whether a host can be reached from this machine alone.
func IsLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

// resolve makes a path absolute. A relative one starts from the config file's folder.
func (r *reader) resolve(path string) string {
	if trim(&path); path == "" || filepath.IsAbs(path) {
		return path
	}
	folder, err := filepath.Abs(filepath.Dir(r.path))
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		path = rest
		folder, err = os.UserHomeDir()
	}
	if err != nil {
		r.fault("", "cannot place the path %s: %v", path, err)
	}
	return filepath.Join(folder, path)
}

func trim(values ...*string) {
	for _, value := range values {
		*value = strings.TrimSpace(*value)
	}
}
