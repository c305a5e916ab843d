package karmada

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"berth/test/sandbox"
)

func (f *Fleet) startControlPlane(ctx context.Context) error {
	for _, stage := range []func(context.Context) error{
		f.startKubernetes, f.installCRDs, f.startAggregatedServer, f.startWebhook, f.startControllers,
	} {
		if err := stage(ctx); err != nil {
			return err
		}
	}
	return nil
}

// startKubernetes leaves out the workload controllers: a Deployment here is only a template.
func (f *Fleet) startKubernetes(ctx context.Context) (err error) {
	proxyCA := sandbox.NewAuthority("front-proxy")
	if err := errors.Join(proxyCA.Write(f.pki, "proxy-ca"), proxyCA.Client("front-proxy-client").Write(f.pki, "proxy")); err != nil {
		return err
	}
	f.ControlPlane, err = sandbox.Start(sandbox.Options{
		Controllers:     true,
		ControllerFlags: []string{"--controllers=namespace,garbagecollector,serviceaccount,clusterrole-aggregation"},
		APIServerFlags: []string{
			"--proxy-client-cert-file=" + f.pki + "/proxy.crt", "--proxy-client-key-file=" + f.pki + "/proxy.key",
			"--requestheader-client-ca-file=" + f.pki + "/proxy-ca.crt", "--requestheader-allowed-names=front-proxy-client",
			"--requestheader-username-headers=X-Remote-User", "--requestheader-group-headers=X-Remote-Group",
			"--requestheader-extra-headers-prefix=X-Remote-Extra-",
		},
	})
	if err != nil {
		return err
	}
	if err := f.ControlPlane.CA.Server("karmada-aggregated-apiserver.karmada-system.svc").Write(f.pki, "tls"); err != nil {
		return err
	}
	return f.ControlPlane.Apply(ctx, `
apiVersion: v1
kind: Namespace
metadata: {name: karmada-system}
---
apiVersion: v1
kind: Namespace
metadata: {name: karmada-cluster}`)
}

// installCRDs leaves out the conversion webhook of bindings: only their stored version is used here.
func (f *Fleet) installCRDs(ctx context.Context) error {
	files, err := filepath.Glob(filepath.Join(f.bin, "../crds/*/*.yaml"))
	if err != nil {
		return err
	}
	for _, file := range files {
		if err := f.applyFile(ctx, file, strings.NewReplacer()); err != nil {
			return err
		}
	}
	// The shop's own kind comes now too: once it runs, Karmada looks for new kinds only every half minute.
	return f.ControlPlane.InstallCRD(ctx, sandbox.CRD{Group: "example.com", Version: "v1", Kind: "Widget"})
}

func (f *Fleet) applyFile(ctx context.Context, path string, replacer *strings.Replacer) error {
	manifests, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return f.ControlPlane.Apply(ctx, replacer.Replace(string(manifests)))
}

func (f *Fleet) run(program string, args ...string) (*sandbox.Process, error) {
	return f.ControlPlane.Run(filepath.Join(f.bin, program), append(args, "--kubeconfig="+f.ControlPlane.Kubeconfig)...)
}

func (f *Fleet) caBundle() string { return base64.StdEncoding.EncodeToString(f.ControlPlane.CA.Cert) }

func (f *Fleet) startAggregatedServer(ctx context.Context) error {
	c, port := f.ControlPlane, sandbox.FreePort()
	server, err := f.run("aggregated-apiserver", "--bind-address=127.0.0.1", fmt.Sprint("--secure-port=", port),
		"--authentication-kubeconfig="+c.Kubeconfig, "--authorization-kubeconfig="+c.Kubeconfig, "--etcd-servers="+c.EtcdURL,
		"--tls-cert-file="+f.pki+"/tls.crt", "--tls-private-key-file="+f.pki+"/tls.key")
	if err != nil {
		return err
	}
	if err := server.Await(func() error { return sandbox.Listening(sandbox.Loopback(port)) }); err != nil {
		return err
	}
	if err := f.applyFile(ctx, filepath.Join(f.bin, "../deploy/karmada-aggregated-apiserver-apiservice.yaml"), strings.NewReplacer(
		"{{caBundle}}", f.caBundle(),
		"karmada-aggregated-apiserver.karmada-system.svc.cluster.local", "localhost",
		"  service:\n", fmt.Sprintf("  service:\n    port: %d\n", port),
	)); err != nil {
		return err
	}
	return server.Await(func() error {
		_, err := c.Kubectl(ctx, "get", "clusters.cluster.karmada.io")
		return err
	})
}

// onLoopback moves the listeners that by default take every interface, at a port that they would all share.
func onLoopback(args ...string) []string {
	return append(args, "--metrics-bind-address="+sandbox.Loopback(sandbox.FreePort()), "--health-probe-bind-address="+sandbox.Loopback(sandbox.FreePort()))
}

func (f *Fleet) startWebhook(ctx context.Context) error {
	port := sandbox.FreePort()
	webhook, err := f.run("webhook", onLoopback("--bind-address=127.0.0.1", fmt.Sprint("--secure-port=", port), "--cert-dir="+f.pki)...)
	if err != nil {
		return err
	}
	if err := webhook.Await(func() error { return sandbox.Listening(sandbox.Loopback(port)) }); err != nil {
		return err
	}
	return f.applyFile(ctx, filepath.Join(f.bin, "../deploy/webhook-configuration.yaml"), strings.NewReplacer(
		"{{caBundle}}", f.caBundle(),
		"karmada-webhook.karmada-system.svc:443", sandbox.Loopback(port),
		"timeoutSeconds: 3\n", "timeoutSeconds: 30\n",
	))
}

func (f *Fleet) startControllers(context.Context) error {
	flags := onLoopback("--leader-elect=false", "--cluster-status-update-frequency=1s")
	if !f.options.Patient {
		flags = append(flags, "--cluster-failure-threshold=2s", "--cluster-success-threshold=2s")
	}
	if _, err := f.run("controller-manager", flags...); err != nil {
		return err
	}
	_, err := f.run("scheduler", onLoopback("--leader-elect=false")...)
	return err
}
