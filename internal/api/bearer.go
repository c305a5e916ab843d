package api

import (
	"net/http"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"berth/internal/auth"
	"berth/internal/k8s"
	"berth/internal/problem"
)

type sessionKey struct{}

// authenticate is the one door by which identity enters.
func (s *Server) authenticate(c *gin.Context) {
	session, err := s.verify(c.GetHeader("Authorization"))
	if err != nil {
		c.Header("WWW-Authenticate", "Bearer")
		s.fail(c, err)
		return
	}
	c.Set(sessionKey{}, session)
}

func (s *Server) verify(header string) (*auth.Session, error) {
	scheme, token, _ := strings.Cut(header, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return nil, problem.New(problem.Unauthorized, "send the header Authorization: Bearer TOKEN, with a token from berth token or /auth/login")
	}
	return s.Auth.Verify(strings.TrimSpace(token))
}

// sessionOf panics on a route that does not authenticate, so that nobody is ever served as somebody.
func sessionOf(c *gin.Context) *auth.Session {
	session, _ := c.MustGet(sessionKey{}).(*auth.Session)
	return session
}

func callerOf(c *gin.Context) k8s.Caller {
	caller := sessionOf(c).Caller
	if c.Request.Method != http.MethodGet { // reads are not audited
		caller.Address = c.ClientIP()
	}
	return caller
}

// stillSignedIn gives a check that fails once the token has expired or been signed out, or the config has removed
// its user or changed their groups. It may outlive the request.
func (s *Server) stillSignedIn(c *gin.Context) func() error {
	header, groups := c.GetHeader("Authorization"), callerOf(c).Groups
	return func() error {
		session, err := s.verify(header)
		if err == nil && !slices.Equal(session.Caller.Groups, groups) {
			return problem.New(problem.Forbidden, "your groups have changed; send the request again")
		}
		return err
	}
}
