package auth

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"berth/internal/config"
	"berth/internal/k8s"
	"berth/internal/problem"
)

const (
	issuer   = "berth"
	audience = "berth-api"
	// maxOIDCToken keeps the Authorization header within the 8 KiB that ingresses commonly allow.
	maxOIDCToken = 8100
)

type claims struct {
	jwt.RegisteredClaims
	Source         Source   `json:"src"`
	Groups         []string `json:"groups,omitempty"`
	AsKubeconfig   bool     `json:"kubeconfig,omitempty"`
	KubeconfigUser string   `json:"kubeconfigUser,omitempty"`
	Cluster        string   `json:"cluster,omitempty"`
	// Credential is the caller's Kubernetes token, sealed for Cluster.
	Credential    string `json:"cred,omitempty"`
	PasswordStamp string `json:"pwd,omitempty"`
	// CompressedGroups takes the place of a long list of Groups.
	CompressedGroups []byte `json:"zgroups,omitempty"`
}

// Issue makes a token for whoever holds the signing key, as the token command does.
func (s *Service) Issue(caller k8s.Caller, ttl time.Duration) (Grant, error) {
	return s.sign(Session{Caller: caller, Source: FromCommand, Expires: s.now().Add(ttl)})
}

// grant starts a session of the configured length.
func (s *Service) grant(session Session) (Grant, error) {
	session.Expires = s.now().Add(s.config.Current().SessionTTL)
	return s.sign(session)
}

func (s *Service) sign(session Session) (Grant, error) {
	caller := session.Caller
	c := claims{
		RegisteredClaims: jwt.RegisteredClaims{
			ID: rand.Text(), Issuer: issuer, Audience: jwt.ClaimStrings{audience}, Subject: caller.User,
			IssuedAt: jwt.NewNumericDate(s.now()), ExpiresAt: jwt.NewNumericDate(session.Expires),
		},
		Source: session.Source, Groups: caller.Groups, AsKubeconfig: caller.AsKubeconfig, KubeconfigUser: caller.KubeconfigUser,
		Cluster: caller.Cluster, PasswordStamp: session.passwordStamp,
	}
	if caller.Token != "" {
		c.Credential = s.keys.seal(credentialFor(caller.Cluster), []byte(caller.Token))
	}
	if !c.namesOneCaller() {
		return Grant{}, problem.New(problem.Unauthorized, "The name of a user or group must be one line, and not empty.")
	}
	c.compressGroups()
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, c).SignedString(s.keys.signing)
	if err != nil {
		return Grant{}, fmt.Errorf("sign a token: %w", err)
	}
	if session.Source == FromOIDC && len(token) > maxOIDCToken {
		return Grant{}, problem.New(problem.Unauthorized,
			"%s is in %d groups, which is too many for a token. An administrator can name the ones that matter in oidc.allowedGroups.", caller.User, len(caller.Groups))
	}
	return Grant{Token: token, Expires: c.ExpiresAt.UTC(), User: caller.Name()}, nil
}

// namesOneCaller holds that the kubeconfig's identity is claimed outright, and never by an empty name.
func (c *claims) namesOneCaller() bool {
	if c.AsKubeconfig {
		return (c.Source == FromCommand || c.Source == FromLink) && c.Subject == "" && len(c.Groups) == 0 && c.Credential == ""
	}
	return slices.Contains([]Source{FromCommand, FromPassword, FromOIDC, FromKubernetes}, c.Source) &&
		(c.Source == FromKubernetes) == (c.Credential != "") &&
		config.IsName(c.Subject) && !slices.ContainsFunc(c.Groups, func(group string) bool { return !config.IsName(group) })
}

// Verify returns the session that a token stands for now, or an Unauthorized refusal.
func (s *Service) Verify(token string) (*Session, error) {
	session, known := s.verified.Get(token)
	if !known {
		var err error
		if session, err = s.parse(token); err != nil {
			return nil, err
		}
		s.verified.Add(token, session)
	}
	if !s.now().Before(session.Expires) {
		return nil, expired()
	}
	if err := s.signOuts.check(session); err != nil {
		return nil, err
	}
	if session.Source == FromPassword {
		return s.asConfigured(session)
	}
	return session, nil
}

func (s *Service) parse(token string) (*Session, error) {
	var c claims
	parsed, err := jwt.ParseWithClaims(token, &c, func(*jwt.Token) (any, error) { return s.keys.signing, nil },
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Alg()}), jwt.WithStrictDecoding(), jwt.WithTimeFunc(s.now),
		jwt.WithExpirationRequired(), jwt.WithIssuer(issuer), jwt.WithAudience(audience))
	if errors.Is(err, jwt.ErrTokenExpired) {
		return nil, expired()
	}
	if err == nil {
		err = c.expandGroups()
	}
	var credential []byte
	if err == nil && c.Credential != "" {
		credential, err = s.keys.open(credentialFor(c.Cluster), c.Credential)
	}
	if err != nil || !c.namesOneCaller() || c.Source == FromOIDC && s.config.Current().OIDC == nil {
		return nil, problem.New(problem.Unauthorized, "This token is not valid here. Sign in again, or make one with berth token and the server's signing key.").Because(err)
	}
	// Tokens of earlier releases have no jti, so a token is known by its signature.
	sum := sha256.Sum256(parsed.Signature)
	session := &Session{
		Caller: k8s.Caller{User: c.Subject, Groups: c.Groups, AsKubeconfig: c.AsKubeconfig, KubeconfigUser: c.KubeconfigUser, Token: string(credential), Cluster: c.Cluster},
		Source: c.Source, Expires: c.ExpiresAt.UTC(), passwordStamp: c.PasswordStamp, id: hex.EncodeToString(sum[:16]),
	}
	if c.IssuedAt != nil {
		session.issued = c.IssuedAt.Time
	}
	// The token may be older than the config.
	if c.Source == FromOIDC {
		if session.Caller, err = admit(session.Caller, s.config.Current().OIDC); err != nil {
			return nil, &problem.Error{Reason: problem.Unauthorized, Msg: problem.From(err).Msg}
		}
	}
	return session, nil
}

func credentialFor(cluster string) string { return "credential for " + cluster }

func expired() error {
	return problem.New(problem.Unauthorized, "This token has expired. Sign in again.")
}
