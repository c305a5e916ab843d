package sandbox

import (
	"context"
	"fmt"
	"net"
	"syscall"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func (c *Cluster) startEtcd() error {
	client, peer := Loopback(FreePort()), "http://"+Loopback(FreePort())
	c.EtcdURL = "http://" + client
	etcd, err := c.Run(c.Program("etcd"), "--data-dir="+c.Path("etcd"), "--unsafe-no-fsync",
		"--listen-client-urls="+c.EtcdURL, "--advertise-client-urls="+c.EtcdURL,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer,
		"--quota-backend-bytes=8000000000")
	if err != nil {
		return err
	}
	return etcd.Await(func() error { return Listening(client) })
}

// Listening returns nil if something accepts connections at a HOST:PORT address.
func Listening(address string) error {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return err
	}
	return conn.Close()
}

func (c *Cluster) defaultAPIServerFlags(port int) []string {
	return []string{
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", fmt.Sprint("--secure-port=", port),
		"--etcd-servers=" + c.EtcdURL,
		"--tls-cert-file=" + c.Path("server.crt"), "--tls-private-key-file=" + c.Path("server.key"),
		"--client-ca-file=" + c.Path("ca.crt"), "--token-auth-file=" + c.Path("tokens.csv"),
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=" + c.Path("service-accounts.key"),
		"--service-account-signing-key-file=" + c.Path("service-accounts.key"),
		"--service-cluster-ip-range=10.96.0.0/16", "--endpoint-reconciler-type=none",
		"--authorization-mode=RBAC", "--allow-privileged=true",
		"--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
	}
}

// StartAPIServer brings the API server back after StopAPIServer, on the same port and data.
func (c *Cluster) StartAPIServer() (err error) {
	if c.apiServer, err = c.Run(c.Program("kube-apiserver"), c.apiServerFlags...); err != nil {
		return err
	}
	return c.apiServer.Await(func() error {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		if err := c.Client.RESTClient().Get().AbsPath("/readyz").Do(ctx).Error(); err != nil {
			return err
		}
		// Of the namespaces that the server makes for itself, readiness waits for none.
		for _, name := range []string{metav1.NamespaceSystem, metav1.NamespaceDefault} {
			if _, err := c.Client.CoreV1().Namespaces().Get(ctx, name, metav1.GetOptions{}); err != nil {
				return err
			}
		}
		return nil
	})
}

// StopAPIServer kills the API server: connections break and new ones are refused.
func (c *Cluster) StopAPIServer() { c.apiServer.Kill() }

// PauseAPIServer freezes the API server: connections stay open and nothing is answered.
func (c *Cluster) PauseAPIServer() error { return c.apiServer.Signal(syscall.SIGSTOP) }

// ResumeAPIServer undoes PauseAPIServer.
func (c *Cluster) ResumeAPIServer() error { return c.apiServer.Signal(syscall.SIGCONT) }
