package sandbox

import (
	"context"
	"fmt"
	"os"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

// StartScheduler runs kube-scheduler, for a cluster that was started without. Options describes its arguments.
func (c *Cluster) StartScheduler(configYAML string, flags []string) error {
	config := map[string]any{"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration"}
	if configYAML != "" {
		if err := yaml.Unmarshal([]byte(configYAML), &config); err != nil {
			return fmt.Errorf("read the scheduler's configuration: %w", err)
		}
	}
	config["clientConnection"] = map[string]any{"kubeconfig": c.Kubeconfig, "qps": 5000, "burst": 5000}
	config["leaderElection"] = map[string]any{"leaderElect": false}
	path := c.Path("kube-scheduler.yaml")
	if err := os.WriteFile(path, must(yaml.Marshal(config)), 0o600); err != nil {
		return err
	}
	// The scheduler serves only once it has accepted its configuration.
	port := FreePort()
	scheduler, err := c.Run(c.Program("kube-scheduler"), withFlags([]string{
		"--config=" + path, "--bind-address=127.0.0.1", fmt.Sprint("--secure-port=", port),
		"--tls-cert-file=" + c.Path("server.crt"), "--tls-private-key-file=" + c.Path("server.key"),
	}, flags)...)
	if err != nil {
		return err
	}
	return scheduler.Await(func() error { return Listening(Loopback(port)) })
}

func (c *Cluster) startControllers(flags []string) error {
	controllers, err := c.Run(c.Program("kube-controller-manager"), withFlags([]string{
		"--kubeconfig=" + c.Kubeconfig, "--leader-elect=false", "--secure-port=0",
		"--kube-api-qps=1000", "--kube-api-burst=1000",
		"--root-ca-file=" + c.Path("ca.crt"), "--service-account-private-key-file=" + c.Path("service-accounts.key"),
		"--flex-volume-plugin-dir=" + c.Path("volume-plugins"),
		// Simulated nodes send no heartbeats, and stay Ready because none is expected for ten years.
		"--node-monitor-grace-period=87600h", "--node-startup-grace-period=87600h",
	}, flags)...)
	if err != nil {
		return err
	}
	return controllers.Await(func() error {
		_, err := c.Client.CoreV1().ServiceAccounts(metav1.NamespaceDefault).Get(context.Background(), "default", metav1.GetOptions{})
		return err
	})
}
