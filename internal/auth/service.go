// Package auth signs people in and turns a bearer token back into the k8s.Caller it stands for.
// It decides who someone is and never what they may do: that is left to the cluster's RBAC.
// Replicas that share a key accept each other's tokens, and share only the records of sign-outs.
package auth

import (
	"context"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"berth/internal/config"
	"berth/internal/k8s"
	"berth/internal/store"
)

// A Source is the way in which a token was obtained.
type Source string // @name SignInSource

// The ways to obtain a token.
const (
	FromCommand    Source = "command"
	FromLink       Source = "link"
	FromPassword   Source = "password"
	FromOIDC       Source = "oidc"
	FromKubernetes Source = "kubernetes"
)

// A Session is what a valid token stands for. It is shared: callers must not modify it.
type Session struct {
	Caller  k8s.Caller
	Source  Source
	Expires time.Time
	// passwordStamp ties a password user's session to the hash that they signed in against.
	passwordStamp string
	// id names the token in the record of a sign-out, and is of no use to sign in.
	id     string
	issued time.Time
}

// A Grant is a new token.
type Grant struct {
	// Send it as "Authorization: Bearer TOKEN".
	Token   string    `json:"token" validate:"required"`
	Expires time.Time `json:"expires" validate:"required" format:"date-time"`
	// Whom it stands for.
	User string `json:"user" validate:"required"`
} // @name Grant

// Whoami asks a cluster whose token this is.
type Whoami func(ctx context.Context, cluster, token string) (user string, groups []string, err error)

// A Service issues and verifies tokens.
type Service struct {
	keys     keys
	config   *config.File
	whoami   Whoami
	now      func() time.Time
	verified *lru.Cache[string, *Session]
	link     link
	provider provider
	signOuts *signOuts
	// Checks that wait on a network have their own throttle, so that they cannot hold up passwords.
	local, remote *throttle
}

const verifiedTokens = 4096

// New makes a Service. Only signing in with a Kubernetes token calls whoami, and only sign-outs use the records.
func New(key []byte, cfg *config.File, whoami Whoami, records store.Store) *Service {
	return &Service{
		keys: newKeys(key), config: cfg, whoami: whoami, now: time.Now,
		verified: must(lru.New[string, *Session](verifiedTokens)),
		local:    newThrottle(2), remote: newThrottle(16),
		signOuts: &signOuts{records: records, ended: map[string]signOut{}},
	}
}

// Methods are the ways to sign in that the config allows. A Kubernetes token is always accepted.
type Methods struct {
	Password bool `json:"password" validate:"required"`
	OIDC     bool `json:"oidc" validate:"required"`
	// The operator's label for the OIDC button.
	OIDCName string `json:"oidcName,omitzero"`
} // @name SignInMethods

// Methods says how people can sign in.
func (s *Service) Methods() Methods {
	cfg := s.config.Current()
	methods := Methods{Password: len(cfg.Users) > 0, OIDC: cfg.OIDC != nil}
	if methods.OIDC {
		methods.OIDCName = cfg.OIDC.Name
	}
	return methods
}

// must is for calls that fail only on arguments that are constants here.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
