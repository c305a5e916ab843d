package k8s

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/connrotation"
)

const (
	// requestTimeout leaves room to answer within ten seconds when a cluster hangs.
	requestTimeout = 8 * time.Second
	maxInFlight    = 128
	userAgent      = "berth"
)

// A connection holds the clients of one API server. They share one transport, and act as the caller in a request's context.
type connection struct {
	config    *rest.Config
	http      *http.Client
	dynamic   dynamic.Interface
	typed     kubernetes.Interface
	metadata  metadata.Interface
	discovery *discovery.DiscoveryClient
}

func (c *Cluster) dial() (*connection, error) {
	if c.target.err != nil {
		return nil, c.misconfigured(c.target.err)
	}
	config := rest.CopyConfig(c.target.config)
	if config.Dial == nil {
		config.Dial = (&net.Dialer{Timeout: requestTimeout, KeepAlive: 30 * time.Second}).DialContext
	}
	dialer := connrotation.NewDialer(config.Dial)
	config.UserAgent, config.Dial = userAgent, dialer.DialContext
	// A context that is given outright is a command's, whose user may be asked.
	if config.ExecProvider != nil && c.target.source != nil {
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
	transport, err := newTransport(config)
	if err != nil {
		return nil, err
	}
	conn := &connection{
		config: &rest.Config{Host: base.String(), QPS: -1, UserAgent: userAgent, WarningHandlerWithContext: warningCollector{}},
		http: &http.Client{
			Transport: transport,
			// A redirect would carry the credentials to wherever it points.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
	var errs [4]error
	conn.dynamic, errs[0] = newDynamicClient(conn.config, conn.http)
	conn.typed, errs[1] = kubernetes.NewForConfigAndClient(conn.config, conn.http)
	conn.metadata, errs[2] = metadata.NewForConfigAndClient(conn.config, conn.http)
	conn.discovery, errs[3] = discovery.NewDiscoveryClientForConfigAndClient(conn.config, conn.http)
	return conn, errors.Join(errs[:]...)
}

// call uses the cluster's clients as the caller, within the time limit, and explains a failure.
func call[T any](ctx context.Context, c *Cluster, caller Caller, do func(context.Context, *connection) (T, error)) (T, error) {
	reply, err := callWithin(ctx, c, caller, requestTimeout, do)
	return reply, c.Explain(caller, err)
}

func callWithin[T any](ctx context.Context, c *Cluster, caller Caller, limit time.Duration, do func(context.Context, *connection) (T, error)) (reply T, err error) {
	conn, err := c.connect()
	if err != nil {
		return reply, err
	}
	ctx, cancel := context.WithTimeout(withCaller(ctx, caller), limit)
	defer cancel()
	return do(ctx, conn)
}

// Sleep pauses between calls to a cluster. If ctx ends first, it says why.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
