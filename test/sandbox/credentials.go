package sandbox

import (
	"context"
	"maps"
	"slices"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// User returns the credentials, a client certificate, of a user who has only the rights bound to them.
func (c *Cluster) User(name string, groups ...string) *rest.Config {
	config, pair := rest.AnonymousClientConfig(c.Config), c.CA.Client(name, groups...)
	config.CertData, config.KeyData = pair.Cert, pair.Key
	return config
}

// ServiceAccount returns the credentials, a BearerToken, of a ServiceAccount, which it creates if need be.
func (c *Cluster) ServiceAccount(ctx context.Context, namespace, name string) (*rest.Config, error) {
	accounts := c.Client.CoreV1().ServiceAccounts(namespace)
	_, err := accounts.Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return nil, err
	}
	request, err := accounts.CreateToken(ctx, name, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	if err != nil {
		return nil, err
	}
	config := rest.AnonymousClientConfig(c.Config)
	config.BearerToken = request.Status.Token
	return config, nil
}

// WriteKubeconfig writes a kubeconfig with one context for each entry. The first by name is the current one.
func WriteKubeconfig(path string, contexts map[string]*rest.Config) error {
	file := clientcmdapi.NewConfig()
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(contexts))) {
		config := contexts[name]
		file.Clusters[name] = &clientcmdapi.Cluster{Server: config.Host, CertificateAuthorityData: config.CAData, InsecureSkipTLSVerify: config.Insecure}
		file.AuthInfos[name] = &clientcmdapi.AuthInfo{Token: config.BearerToken, ClientCertificateData: config.CertData, ClientKeyData: config.KeyData}
		file.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: name}
		file.CurrentContext = name
	}
	return clientcmd.WriteToFile(*file, path)
}
