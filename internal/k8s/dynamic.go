package k8s

import (
	"context"
	"net/http"

	"k8s.io/client-go/dynamic"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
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
	return clientFor(c, caller, dynamic.NewForConfigAndClient)
}

// A ConfigMapClient reads and writes the ConfigMaps of one namespace.
type ConfigMapClient = coreclient.ConfigMapInterface

// OwnConfigMaps gives a client that acts as the kubeconfig, for Berth's own records.
func (c *Cluster) OwnConfigMaps(namespace string) (ConfigMapClient, error) {
	client, err := clientFor(c, asKubeconfig, coreclient.NewForConfigAndClient)
	if err != nil {
		return nil, err
	}
	return client.ConfigMaps(namespace), nil
}

// clientFor builds one of client-go's clients on the cluster's connection.
func clientFor[Client any](c *Cluster, caller Caller, build func(*rest.Config, *http.Client) (Client, error)) (client Client, err error) {
	conn, err := c.connect()
	if err != nil {
		return client, err
	}
	config := &rest.Config{Host: conn.base.String(), QPS: -1, UserAgent: userAgent, WarningHandler: rest.NoWarnings{}}
	return build(config, &http.Client{
		Timeout: requestTimeout,
		Transport: roundTripFunc(func(req *http.Request) (*http.Response, error) {
			return conn.roundTrip(caller, req.Clone(req.Context()))
		}),
		// A redirect would carry the credentials to wherever it points.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	})
}
