package k8s

import (
	"context"
	"net/http"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
)

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

// Dynamic gives a client that acts as the caller. Its requests have a time limit, so it cannot watch.
// Pass its errors through Explain.
func (c *Cluster) Dynamic(ctx context.Context, caller Caller) (dynamic.Interface, error) {
	if err := c.admit(ctx, caller); err != nil {
		return nil, err
	}
	conn, err := c.connect()
	if err != nil {
		return nil, err
	}
	config := &rest.Config{Host: conn.base.String(), QPS: -1, UserAgent: userAgent, WarningHandler: rest.NoWarnings{}}
	return dynamic.NewForConfigAndClient(config, &http.Client{
		Timeout: requestTimeout,
		Transport: roundTripFunc(func(req *http.Request) (*http.Response, error) {
			return conn.roundTrip(caller, req.Clone(req.Context()))
		}),
		// A redirect would carry the credentials to wherever it points.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	})
}
