package api

import (
	"errors"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"

	"berth/internal/auth"
	"berth/internal/problem"
)

func (s *Server) signInRoutes(routes *gin.RouterGroup) {
	routes.GET("/methods", s.answer(s.signInMethods))
	routes.POST("/login", s.answer(s.login))
	routes.POST("/link", s.answer(s.signInWithLink))
	routes.GET("/oidc/login", s.startOIDC)
	routes.GET("/oidc/callback", s.returnFromOIDC)
	routes.POST("/oidc/finish", s.answer(s.finishOIDC))
	routes.GET("/me", s.authenticate, s.answer(s.me))
	routes.POST("/logout", s.authenticate, s.answer(s.logout))
}

// signInMethods tells the sign-in page what to offer.
//
//	@ID			getSignInMethods
//	@Summary	Say which ways to sign in are configured
//	@Tags		auth
//	@Success	200		{object}	Reply[auth.Methods]
//	@Failure	default	{object}	Failure
//	@Router		/auth/methods [get]
func (s *Server) signInMethods(*gin.Context) (any, error) { return s.Auth.Methods(), nil }

// A Login holds a username and a password, or a cluster and a Kubernetes token.
type Login struct {
	Username string `json:"username,omitzero"`
	Password string `json:"password,omitzero"`
	// The context's name.
	Cluster string `json:"cluster,omitzero"`
	Token   string `json:"token,omitzero"`
} // @name Login

// login trades credentials for a token.
//
//	@ID			login
//	@Summary	Sign in with a password or a Kubernetes token
//	@Tags		auth
//	@Param		body	body		Login	true	"credentials"
//	@Success	200		{object}	Reply[auth.Grant]
//	@Failure	default	{object}	Failure
//	@Router		/auth/login [post]
func (s *Server) login(c *gin.Context) (any, error) {
	var body Login
	if err := readBody(c, maxBody, &body); err != nil {
		return nil, err
	}
	switch byPassword, byToken := body.Username+body.Password != "", body.Cluster+body.Token != ""; {
	case byPassword && byToken:
		return nil, problem.New(problem.BadRequest, "send username and password, or cluster and token, but not both")
	case byToken:
		grant, err := s.Auth.SignInWithToken(c.Request.Context(), c.ClientIP(), body.Cluster, body.Token)
		return s.signedIn(c, auth.FromKubernetes, grant, err)
	default:
		grant, err := s.Auth.SignInWithPassword(c.Request.Context(), c.ClientIP(), body.Username, body.Password)
		return s.signedIn(c, auth.FromPassword, grant, err)
	}
}

// A Link holds what follows #link= in the address that berth serve prints.
type Link struct {
	Code string `json:"code" validate:"required"`
} // @name Link

// signInWithLink spends the link's code.
//
//	@ID			signInWithLink
//	@Summary	Sign in with the code of the one-use link
//	@Tags		auth
//	@Param		body	body		Link	true	"code"
//	@Success	200		{object}	Reply[auth.Grant]
//	@Failure	default	{object}	Failure
//	@Router		/auth/link [post]
func (s *Server) signInWithLink(c *gin.Context) (any, error) {
	var body Link
	if err := readBody(c, maxBody, &body); err != nil {
		return nil, err
	}
	grant, err := s.Auth.SignInWithLink(c.Request.Context(), c.ClientIP(), body.Code)
	return s.signedIn(c, auth.FromLink, grant, err)
}

// signedIn logs an attempt. A failed one leaves out all that was typed: a name is often a misplaced password.
func (s *Server) signedIn(c *gin.Context, source auth.Source, grant auth.Grant, err error) (any, error) {
	log := s.Log.With("source", source, "address", c.ClientIP())
	switch {
	case err == nil:
		log.Info("signed in", "user", grant.User)
	case problem.Is(err, problem.TooManyRequests):
		c.Header("Retry-After", strconv.Itoa(int(auth.RetryAfter.Seconds())))
	case source == auth.FromOIDC || problem.Is(err, problem.ClusterUnavailable):
		log.Warn("sign-in failed", "error", err, "cause", errors.Unwrap(err))
	default:
		log.Warn("sign-in failed", "error", err)
	}
	return grant, err
}

// SignedOut says whose session has ended.
type SignedOut struct {
	User string `json:"user" validate:"required"`
} // @name SignedOut

// logout ends the caller's token.
//
//	@ID				logout
//	@Summary		End this token, on every replica within 10 s
//	@Description	Its streams and jobs end with it. The same user's other tokens stay valid.
//	@Tags			auth
//	@Success		200		{object}	Reply[SignedOut]
//	@Failure		default	{object}	Failure
//	@Security		Bearer
//	@Router			/auth/logout [post]
func (s *Server) logout(c *gin.Context) (any, error) {
	session := sessionOf(c)
	log := s.Log.With("source", session.Source, "address", c.ClientIP(), "user", session.Caller.Name())
	if err := s.Auth.SignOut(c.Request.Context(), session); err != nil {
		log.Warn("sign-out failed", "error", err, "cause", errors.Unwrap(err))
		return nil, err
	}
	log.Info("signed out")
	return SignedOut{session.Caller.Name()}, nil
}

// Me describes the caller, and the server that they have reached.
type Me struct {
	// The name in history and in the audit log, or "(kubeconfig)".
	User   string      `json:"user" validate:"required"`
	Groups []string    `json:"groups" validate:"required"`
	Source auth.Source `json:"source" validate:"required"`
	// The Kubernetes user whom everyone from the OIDC provider acts as, if there is one.
	ActAs string `json:"actAs,omitzero"`
	// The only cluster that the caller can use, after signing in with a Kubernetes token.
	Cluster string    `json:"cluster,omitzero"`
	Expires time.Time `json:"expires" validate:"required" format:"date-time"`
	// The server refuses every write.
	ReadOnly bool `json:"readOnly" validate:"required"`
	// Berth's release.
	Version string `json:"version" validate:"required"`
} // @name Me

// me describes the caller.
//
//	@ID			getMe
//	@Summary	Say whose token this is
//	@Tags		auth
//	@Success	200		{object}	Reply[Me]
//	@Failure	default	{object}	Failure
//	@Security	Bearer
//	@Router		/auth/me [get]
func (s *Server) me(c *gin.Context) (any, error) {
	session := sessionOf(c)
	return Me{
		User: session.Caller.Name(), Groups: session.Caller.Groups, Source: session.Source, ActAs: session.Caller.ActAs, Cluster: session.Caller.Cluster,
		Expires: session.Expires, ReadOnly: s.Editor.ReadOnly, Version: s.Editor.Version,
	}, nil
}
