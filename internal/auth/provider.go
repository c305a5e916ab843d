package auth

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"

	"berth/internal/config"
	"berth/internal/problem"
)

// providerTimeout bounds all the calls of one step of a sign-in together.
const providerTimeout = 8 * time.Second

// provider is discovered on first use, so that one that is down does not stop Berth from starting.
type provider struct {
	discovered atomic.Pointer[oidc.Provider]
}

func (p *provider) discover(ctx context.Context, cfg *config.OIDC) (*oidc.Provider, error) {
	if known := p.discovered.Load(); known != nil {
		return known, nil
	}
	discovered, err := oidc.NewProvider(ctx, cfg.Issuer)
	if err != nil {
		return nil, err
	}
	p.discovered.Store(discovered)
	return discovered, nil
}

// CheckProvider reads the provider's discovery document. If that fails, answered says whether the provider was reached and is up.
func CheckProvider(ctx context.Context, cfg *config.OIDC) (answered bool, err error) {
	ctx, cancel := providerContext(ctx)
	defer cancel()
	_, err = new(provider).discover(ctx, cfg)
	_, silent := errors.AsType[*url.Error](err)
	return !silent, err
}

// providerContext is for calls to the provider. The client has a limit of its own for the keys, which are fetched outside any request.
func providerContext(ctx context.Context) (context.Context, context.CancelFunc) {
	client := &http.Client{Timeout: providerTimeout, Transport: failOnServerError{}}
	return context.WithTimeout(oidc.ClientContext(ctx, client), providerTimeout)
}

// A serverError is a provider's status of 500 or more.
type serverError int

func (e serverError) Error() string { return fmt.Sprint("HTTP ", int(e)) }

// failOnServerError keeps an outage from passing for a refusal, and its page, which may repeat the request, out of the log.
type failOnServerError struct{}

func (failOnServerError) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil || resp.StatusCode < http.StatusInternalServerError {
		return resp, err
	}
	_ = resp.Body.Close()
	return nil, serverError(resp.StatusCode)
}

func providerFailed(err error) error {
	if status, failed := errors.AsType[serverError](err); failed {
		return problem.New(problem.ClusterUnavailable, "The identity provider failed with the error %d. Try again in a moment.", int(status)).Because(err)
	}
	if network, ok := errors.AsType[net.Error](err); ok && network.Timeout() {
		return problem.New(problem.ClusterUnavailable, "The identity provider did not answer in time. Try again in a moment.").Because(err)
	}
	return problem.New(problem.ClusterUnavailable, "The identity provider cannot be used now. Berth's log says why.").Because(err)
}

// ProviderRefused words an OAuth error code, which may be empty.
func ProviderRefused(code string) *problem.Error {
	if code == "" {
		return problem.New(problem.Unauthorized, "The identity provider refused the sign-in, and gave no reason. Start it again.")
	}
	return problem.New(problem.Unauthorized, "The identity provider refused the sign-in (%.40s). Start it again.", code)
}
