package cli

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"berth/internal/k8s"
)

var errNoKubeconfig = errors.New("no cluster is configured: set KUBECONFIG or a current context, or pass --kubeconfig, --context, --berth or --from")

// contexts gives the one context that kubectl would use, or with --all-contexts, each of them.
func (c *connection) contexts() ([]k8s.Context, error) {
	clientcmd.ClusterDefaults = clientcmdapi.Cluster{} // or else a missing kubeconfig means localhost:8080
	raw, err := c.kube.ToRawKubeConfigLoader().RawConfig()
	if err != nil {
		return nil, err
	}
	if !c.allContexts || len(raw.Contexts) == 0 {
		one := contextOf(c.kube, cmp.Or(*c.kube.Context, raw.CurrentContext, *c.kube.APIServer, k8s.InClusterName))
		return []k8s.Context{one}, one.Err
	}
	if err := c.refuseKubeFlags("all-contexts", "kubeconfig", "namespace", "as", "as-group"); err != nil {
		return nil, err
	}
	var all []k8s.Context
	for _, name := range slices.Sorted(maps.Keys(raw.Contexts)) {
		flags := genericclioptions.NewConfigFlags(true)
		flags.Context, flags.KubeConfig = &name, c.kube.KubeConfig
		flags.Impersonate, flags.ImpersonateGroup = c.kube.Impersonate, c.kube.ImpersonateGroup
		all = append(all, contextOf(flags, name))
	}
	return all, nil
}

func contextOf(flags *genericclioptions.ConfigFlags, name string) k8s.Context {
	c := k8s.Context{Name: name}
	if c.Config, c.Err = flags.ToRESTConfig(); c.Err == nil {
		c.Namespace, _, c.Err = flags.ToRawKubeConfigLoader().Namespace()
	}
	if c.Err == nil && c.Config.ExecProvider != nil {
		c.Err = runCredentialPlugin(c.Config)
	}
	if clientcmd.IsEmptyConfig(c.Err) {
		c.Err = errNoKubeconfig
	}
	return c
}

// runCredentialPlugin lets a person take their time to sign in, which a request's time limit would not.
// client-go runs the plugin to sign a request, here one that is never sent, and keeps the credential.
func runCredentialPlugin(config *rest.Config) error {
	signer, err := rest.HTTPWrappersForConfig(config, unsent{})
	if err != nil {
		return err
	}
	response, err := signer.RoundTrip(&http.Request{Header: http.Header{}, URL: &url.URL{}})
	if err != nil {
		return err
	}
	return response.Body.Close()
}

type unsent struct{}

func (unsent) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
}
