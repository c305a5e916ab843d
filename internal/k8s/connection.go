package k8s

import (
	"net"
	"net/http"
	"net/url"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/connrotation"
)

const (
	// requestTimeout leaves room to answer within ten seconds when a cluster hangs.
	requestTimeout = 8 * time.Second
	maxInFlight    = 128
	userAgent      = "berth"
)

// A connection is the way to one API server.
type connection struct {
	base *url.URL
	// own carries the kubeconfig's credentials; bare carries none, and is for callers' own tokens.
	own, bare http.RoundTripper
}

func (c *Cluster) dial() (*connection, error) {
	if c.target.err != nil {
		return nil, c.misconfigured(c.target.err)
	}
	dialer := connrotation.NewDialer((&net.Dialer{Timeout: requestTimeout, KeepAlive: 30 * time.Second}).DialContext)
	config := rest.CopyConfig(c.target.config)
	config.UserAgent, config.Dial = userAgent, dialer.DialContext
	if config.ExecProvider != nil {
		config.ExecProvider.StdinUnavailable = true
	}
	conn, err := newConnection(config)
	if err != nil {
		return nil, c.misconfigured(err)
	}
	c.background(func() {
		<-c.ctx.Done()
		// A write that is under way when its context changes may still finish.
		_ = Sleep(c.registry.ctx, requestTimeout)
		dialer.CloseAll()
	})
	return conn, nil
}

func newConnection(config *rest.Config) (*connection, error) {
	base, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, err
	}
	own, err := rest.TransportFor(config)
	if err != nil {
		return nil, err
	}
	bare, err := rest.TransportFor(rest.AnonymousClientConfig(config))
	if err != nil {
		return nil, err
	}
	slots := make(chan struct{}, maxInFlight)
	own, bare = bounded{own, slots}, bounded{bare, slots}
	if config.ExecProvider != nil || config.AuthProvider != nil {
		own = abandonable{own}
	}
	return &connection{base: base, own: own, bare: bare}, nil
}

// bounded limits how many requests wait for the server's answer at once.
type bounded struct {
	next  http.RoundTripper
	slots chan struct{}
}

func (b bounded) RoundTrip(req *http.Request) (*http.Response, error) {
	select {
	case b.slots <- struct{}{}:
		defer func() { <-b.slots }()
		return b.next.RoundTrip(req)
	case <-req.Context().Done():
		return nil, req.Context().Err()
	}
}

// abandonable lets a request end on time though its credential plugin, which takes no deadline, hangs.
type abandonable struct{ next http.RoundTripper }

func (a abandonable) RoundTrip(req *http.Request) (*http.Response, error) {
	type outcome struct {
		resp *http.Response
		err  error
	}
	done := make(chan outcome)
	go func() {
		resp, err := a.next.RoundTrip(req)
		select {
		case done <- outcome{resp, err}:
		case <-req.Context().Done():
			if err == nil {
				_ = resp.Body.Close()
			}
		}
	}()
	select {
	case o := <-done:
		return o.resp, o.err
	case <-req.Context().Done():
		return nil, req.Context().Err()
	}
}
