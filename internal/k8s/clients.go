package k8s

import (
	"context"
	"net/http"

	"k8s.io/client-go/dynamic"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
)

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

// clientFor gives a client for code that passes contexts of its own, with no caller in them. It uses the cluster's one transport.
func clientFor[Client any](c *Cluster, caller Caller, build func(*rest.Config, *http.Client) (Client, error)) (client Client, err error) {
	conn, err := c.connect()
	if err != nil {
		return client, err
	}
	bound := *conn.http
	bound.Timeout, bound.Transport = requestTimeout, asCaller{caller, bound.Transport}
	return build(conn.config, &bound)
}

type asCaller struct {
	caller Caller
	next   http.RoundTripper
}

func (t asCaller) RoundTrip(req *http.Request) (*http.Response, error) {
	return t.next.RoundTrip(req.WithContext(withCaller(req.Context(), t.caller)))
}
