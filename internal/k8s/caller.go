package k8s

import (
	"cmp"
	"log/slog"
	"strings"
)

// A Caller is on whose behalf a cluster is called. Exactly one of AsKubeconfig, Token and a bare User
// applies. The zero Caller is nobody, and is refused: acting as the kubeconfig is never a fallback.
type Caller struct {
	// User and Groups are impersonated, unless Token is set; then they only say whose token it is.
	User   string
	Groups []string
	// ActAs, if set, is impersonated in place of User, who then travels as the extra UserExtra.
	ActAs string
	// AsKubeconfig acts with the kubeconfig's own identity.
	AsKubeconfig bool
	// KubeconfigUser is whom the cluster takes that identity for, where it has been asked. It is only a name.
	KubeconfigUser string
	// Token is the caller's own Kubernetes credential. It is sent to Cluster and to no other.
	Token   string
	Cluster string
	// Address is where the request came from, for the audit log.
	Address string
}

// UserExtra is the key under which the cluster is told which person is behind a shared user.
const UserExtra = "scheduling.berth/user"

// KubernetesUser is whom the cluster takes a named caller for.
func (c Caller) KubernetesUser() string { return cmp.Or(c.ActAs, c.User) }

func (c Caller) extra() map[string][]string {
	if c.ActAs == "" {
		return nil
	}
	return map[string][]string{UserExtra: {c.User}}
}

// AuditAttr gives the fields of an audit line that say who asked, and from where.
func (c Caller) AuditAttr() slog.Attr {
	attrs := []slog.Attr{slog.String("user", c.Name()), slog.Any("groups", c.Groups), slog.String("address", c.Address)}
	if c.ActAs != "" {
		attrs = append(attrs, slog.String("actAs", c.ActAs))
	}
	return slog.GroupAttrs("", attrs...)
}

// Name is how the caller appears in history and in the audit log.
func (c Caller) Name() string {
	if c.AsKubeconfig {
		return cmp.Or(c.KubeconfigUser, "(kubeconfig)")
	}
	return c.User
}

// ServiceAccount splits the name of a user who is a service account.
func ServiceAccount(user string) (namespace, name string, ok bool) {
	account, ok := strings.CutPrefix(user, "system:serviceaccount:")
	if !ok {
		return "", "", false
	}
	namespace, name, _ = strings.Cut(account, ":")
	return namespace, name, true
}
