package auth

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"berth/internal/config"
	"berth/internal/problem"
)

const (
	// FlowLifetime is how long someone may spend at the provider.
	FlowLifetime    = 10 * time.Minute
	flowPurpose     = "oidc flow"
	providerTimeout = 8 * time.Second
)

// provider is discovered on first use, so that one that is down does not stop Berth from starting.
type provider struct {
	discovered atomic.Pointer[oidc.Provider]
}

// A flow is one sign-in under way. The browser carries it, sealed, so that any replica can finish it.
type flow struct {
	State, Nonce, Verifier string
	Expires                time.Time
}

// StartOIDC returns where to send the browser, and the sealed flow that it must bring to FinishOIDC.
func (s *Service) StartOIDC(ctx context.Context) (location, sealedFlow string, err error) {
	_, client, err := s.oidcClient(ctx)
	if err != nil {
		return "", "", err
	}
	f := flow{State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier(), Expires: s.now().Add(FlowLifetime)}
	location = client.AuthCodeURL(f.State, oidc.Nonce(f.Nonce), oauth2.S256ChallengeOption(f.Verifier))
	return location, s.keys.seal(flowPurpose, must(json.Marshal(f))), nil
}

// FinishOIDC trades the provider's code for a token, if this browser started the flow.
func (s *Service) FinishOIDC(ctx context.Context, address, sealedFlow, state, code string) (Grant, error) {
	return s.attempt(ctx, s.remote, address, state, func() (Session, error) {
		var f flow
		opened, err := s.keys.open(flowPurpose, sealedFlow)
		if err != nil || json.Unmarshal(opened, &f) != nil || !same(f.State, state) || !s.now().Before(f.Expires) {
			return Session{}, problem.New(problem.Unauthorized, "This sign-in was not started in this browser, or took too long. Start it again.")
		}
		identity, err := s.redeem(ctx, f, code)
		if err != nil {
			return Session{}, err
		}
		caller, err := callerOf(identity, s.config.Current().OIDC)
		return Session{Caller: caller, Source: FromOIDC}, err
	})
}

// redeem returns the claims of the ID token that a code is good for.
func (s *Service) redeem(ctx context.Context, f flow, code string) (map[string]any, error) {
	discovered, client, err := s.oidcClient(ctx)
	if err != nil {
		return nil, err
	}
	tokens, err := client.Exchange(withTimeout(ctx), code, oauth2.VerifierOption(f.Verifier))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		// The provider's description may repeat the code or the client secret, so it goes nowhere.
		return nil, problem.New(problem.Unauthorized, "The identity provider refused the sign-in (%.40s). Start it again.", refusal.ErrorCode)
	}
	if err != nil {
		return nil, unreachable(err)
	}
	raw, _ := tokens.Extra("id_token").(string)
	token, err := discovered.Verifier(&oidc.Config{ClientID: client.ClientID, Now: s.now}).Verify(ctx, raw)
	var identity map[string]any
	if err != nil || !same(token.Nonce, f.Nonce) || token.Claims(&identity) != nil {
		return nil, problem.New(problem.Unauthorized, "The identity provider's ID token is not valid for this sign-in.").Because(err)
	}
	return identity, nil
}

func (s *Service) oidcClient(ctx context.Context) (*oidc.Provider, *oauth2.Config, error) {
	cfg := s.config.Current().OIDC
	if cfg == nil {
		return nil, nil, problem.New(problem.NotFound, "No identity provider is configured.")
	}
	discovered, err := s.provider.discover(ctx, cfg)
	if err != nil {
		return nil, nil, err
	}
	return discovered, &oauth2.Config{
		ClientID: cfg.ClientID, ClientSecret: cfg.ClientSecret,
		Endpoint: discovered.Endpoint(), RedirectURL: cfg.RedirectURL, Scopes: cfg.Scopes,
	}, nil
}

func (p *provider) discover(ctx context.Context, cfg *config.OIDC) (*oidc.Provider, error) {
	if known := p.discovered.Load(); known != nil {
		return known, nil
	}
	discovered, err := oidc.NewProvider(withTimeout(ctx), cfg.Issuer)
	if err != nil {
		return nil, unreachable(err)
	}
	p.discovered.Store(discovered)
	return discovered, nil
}

func withTimeout(ctx context.Context) context.Context {
	return oidc.ClientContext(ctx, &http.Client{Timeout: providerTimeout})
}

func unreachable(err error) error {
	return problem.New(problem.ClusterUnavailable, "The identity provider cannot be used now. Berth's log says why.").Because(err)
}
