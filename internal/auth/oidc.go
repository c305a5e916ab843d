package auth

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"berth/internal/problem"
)

const (
	// FlowLifetime is how long someone may spend at the provider.
	FlowLifetime = 10 * time.Minute
	flowPurpose  = "oidc flow"
)

// A flow is one sign-in under way. The browser carries it, sealed, so that any replica can finish it.
type flow struct {
	State, Nonce, Verifier string
	Expires                time.Time
}

// StartOIDC returns where to send the browser, and the sealed flow that it must bring to FinishOIDC.
func (s *Service) StartOIDC(ctx context.Context) (location, sealedFlow string, err error) {
	ctx, cancel := providerContext(ctx)
	defer cancel()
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
		claimed, err := s.redeem(ctx, f, code)
		if err != nil {
			return Session{}, err
		}
		caller, err := claimed.caller(s.config.Current().OIDC)
		return Session{Caller: caller, Source: FromOIDC}, err
	})
}

// redeem returns the claims that a code is good for: the ID token's, and those of userinfo that it lacks.
func (s *Service) redeem(ctx context.Context, f flow, code string) (identity, error) {
	ctx, cancel := providerContext(ctx)
	defer cancel()
	discovered, client, err := s.oidcClient(ctx)
	if err != nil {
		return nil, err
	}
	tokens, err := client.Exchange(ctx, code, oauth2.VerifierOption(f.Verifier))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		// The provider's description may repeat the code or the client secret, so it goes nowhere.
		return nil, ProviderRefused(refusal.ErrorCode).Because(fmt.Errorf("the token endpoint answered %d", refusal.Response.StatusCode))
	}
	if err != nil {
		return nil, providerFailed(err)
	}
	raw, _ := tokens.Extra("id_token").(string)
	token, err := discovered.Verifier(&oidc.Config{ClientID: client.ClientID, Now: s.now}).Verify(ctx, raw)
	// The library keeps only the words of a failure to get the keys.
	if err != nil && strings.Contains(err.Error(), "fetching keys") {
		return nil, providerFailed(errors.Join(ctx.Err(), err))
	}
	var claimed identity
	if err != nil || !same(token.Nonce, f.Nonce) || token.Claims(&claimed) != nil {
		return nil, problem.New(problem.Unauthorized, "The identity provider's ID token is not valid for this sign-in.").Because(err)
	}
	if claimed.complete(s.config.Current().OIDC) || discovered.UserInfoEndpoint() == "" {
		return claimed, nil
	}
	merged, err := userinfo(ctx, discovered, tokens, token.Subject)
	if err == nil {
		maps.DeleteFunc(claimed, func(_ string, value any) bool { return value == nil })
		maps.Copy(merged, claimed)
	}
	return merged, err
}

func userinfo(ctx context.Context, discovered *oidc.Provider, tokens *oauth2.Token, subject string) (identity, error) {
	var claimed identity
	info, err := discovered.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err == nil {
		err = info.Claims(&claimed)
	}
	if err != nil {
		return nil, providerFailed(fmt.Errorf("userinfo: %w", err))
	}
	if subject == "" || info.Subject != subject {
		return nil, problem.New(problem.Unauthorized, "The identity provider's userinfo is about someone other than its ID token.")
	}
	return claimed, nil
}

func (s *Service) oidcClient(ctx context.Context) (*oidc.Provider, *oauth2.Config, error) {
	cfg := s.config.Current().OIDC
	if cfg == nil {
		return nil, nil, problem.New(problem.NotFound, "No identity provider is configured.")
	}
	discovered, err := s.provider.discover(ctx, cfg)
	if err != nil {
		return nil, nil, providerFailed(err)
	}
	return discovered, &oauth2.Config{
		ClientID: cfg.ClientID, ClientSecret: cfg.ClientSecret,
		Endpoint: discovered.Endpoint(), RedirectURL: cfg.RedirectURL, Scopes: cfg.Scopes,
	}, nil
}
