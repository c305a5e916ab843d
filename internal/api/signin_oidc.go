package api

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/gin-gonic/gin"

	"berth/internal/auth"
	"berth/internal/problem"
)

const flowCookie = "berth_oidc"

// startOIDC sends the browser to the provider.
//
//	@ID			startOIDC
//	@Summary	Start to sign in through the OIDC provider
//	@Tags		auth
//	@Success	302	"To the provider, or to the UI with #error="
//	@Router		/auth/oidc/login [get]
func (s *Server) startOIDC(c *gin.Context) {
	location, flow, err := s.Auth.StartOIDC(c.Request.Context())
	if err != nil {
		s.Log.Warn("sign-in failed", "source", auth.FromOIDC, "error", err, "cause", errors.Unwrap(err))
		s.sendErrorToUI(c, err)
		return
	}
	s.setFlow(c, flow, int(auth.FlowLifetime.Seconds()))
	redirect(c, location)
}

// returnFromOIDC hands the provider's answer to the UI, which finishes the sign-in. So Berth's own token
// is never in an address, and a link from someone else cannot sign this browser in as them.
//
//	@ID			returnFromOIDC
//	@Summary	Take the browser back from the OIDC provider
//	@Tags		auth
//	@Success	302	"To the UI, with #code= and state=, or with #error="
//	@Router		/auth/oidc/callback [get]
func (s *Server) returnFromOIDC(c *gin.Context) {
	if c.Query("code") == "" {
		s.sendErrorToUI(c, auth.ProviderRefused(c.Query("error")))
		return
	}
	s.sendToUI(c, url.Values{"code": {c.Query("code")}, "state": {c.Query("state")}})
}

// An OIDCAnswer is what the callback put in the fragment of the UI's address.
type OIDCAnswer struct {
	Code  string `json:"code" validate:"required"`
	State string `json:"state" validate:"required"`
} // @name OIDCAnswer

// finishOIDC trades the provider's code for a token.
//
//	@ID			finishOIDC
//	@Summary	Finish signing in, in the browser that started it
//	@Tags		auth
//	@Param		body	body		OIDCAnswer	true	"the provider's answer"
//	@Success	200		{object}	Reply[auth.Grant]
//	@Failure	default	{object}	Failure
//	@Router		/auth/oidc/finish [post]
func (s *Server) finishOIDC(c *gin.Context) (any, error) {
	var body OIDCAnswer
	if err := readBody(c, maxBody, &body); err != nil {
		return nil, err
	}
	flow, _ := c.Cookie(flowCookie) // no cookie is refused as a wrong one is
	grant, err := s.Auth.FinishOIDC(c.Request.Context(), c.ClientIP(), flow, body.State, body.Code)
	if err == nil {
		s.setFlow(c, "", -1)
	}
	return s.signedIn(c, auth.FromOIDC, grant, err)
}

func (s *Server) setFlow(c *gin.Context, flow string, seconds int) {
	settings := s.Config.Current()
	http.SetCookie(c.Writer, &http.Cookie{
		Name: flowCookie, Value: flow, Path: settings.BasePath + "/auth/oidc", MaxAge: seconds,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(settings.OIDC.RedirectURL, "https:"),
	})
}

func (s *Server) sendErrorToUI(c *gin.Context, err error) {
	s.sendToUI(c, url.Values{"error": {problem.From(err).Msg.In(languageOf(c))}})
}

func (s *Server) sendToUI(c *gin.Context, fragment url.Values) {
	redirect(c, s.Config.Current().BasePath+"/#"+fragment.Encode())
}

func redirect(c *gin.Context, location string) {
	c.Header("Cache-Control", "no-store")
	c.Header("Location", location)
	c.Status(http.StatusFound)
}
