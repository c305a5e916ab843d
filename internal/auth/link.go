package auth

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"strings"
	"sync"
	"time"

	"berth/internal/k8s"
	"berth/internal/problem"
)

const linkLifetime = 5 * time.Minute

// link is the one sign-in link of this process.
type link struct {
	sync.Mutex
	code    string
	expires time.Time
}

// NewLinkCode makes the code of a link that signs in once, as the kubeconfig, within five minutes.
func (s *Service) NewLinkCode() string {
	s.link.Lock()
	defer s.link.Unlock()
	s.link.code, s.link.expires = rand.Text(), s.now().Add(linkLifetime)
	return s.link.code
}

// SignInWithLink spends a link's code.
func (s *Service) SignInWithLink(ctx context.Context, address, code string) (Grant, error) {
	return s.attempt(ctx, s.local, address, "", func() (Session, error) {
		s.link.Lock()
		defer s.link.Unlock()
		if !s.now().Before(s.link.expires) || !same(strings.TrimSpace(code), s.link.code) {
			return Session{}, problem.New(problem.Unauthorized, "This link has been used or has expired. Restart Berth for a new one, or sign in with the output of berth token.")
		}
		s.link.expires = time.Time{}
		return Session{Caller: k8s.Caller{AsKubeconfig: true}, Source: FromLink}, nil
	})
}

func same(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }
