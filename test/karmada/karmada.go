// Package karmada runs a real Karmada on the sandbox: a control plane and push-mode members.
//
// The tests beside it drive a real Berth against that Karmada. They take minutes, so they carry the
// build tag "karmada"; make test-karmada runs them.
package karmada

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"

	"berth/test/sandbox"
)

// A Fleet is a Karmada control plane and its members.
type Fleet struct {
	ControlPlane *sandbox.Cluster
	// Members are the member clusters, by the name under which each first joined. Each has one node.
	Members map[string]*sandbox.Cluster

	options  Options
	bin, pki string
}

// Options say how to run Karmada.
type Options struct {
	// Patient keeps Karmada's own half minute before an unreachable member counts as not Ready, in place of
	// two seconds. A whole rename fits into that time.
	Patient bool
}

// start runs Karmada, and returns when the members are joined and Ready.
func start(ctx context.Context, options Options, members ...string) (*Fleet, error) {
	bin, err := Programs()
	if err != nil {
		return nil, err
	}
	pki, err := os.MkdirTemp("", "berth-karmada-")
	if err != nil {
		return nil, err
	}
	f := &Fleet{Members: map[string]*sandbox.Cluster{}, options: options, bin: bin, pki: pki}
	if err := f.start(ctx, members); err != nil {
		f.Stop()
		return nil, fmt.Errorf("start Karmada: %w", err)
	}
	return f, nil
}

func (f *Fleet) start(ctx context.Context, names []string) error {
	var group errgroup.Group
	group.Go(func() error { return f.startControlPlane(ctx) })
	group.Go(func() error {
		for _, name := range names {
			member, err := sandbox.Start(sandbox.Full())
			if err != nil {
				return err
			}
			f.Members[name] = member
			if err := member.AddNode(ctx, sandbox.Node{Name: "node-1"}); err != nil {
				return err
			}
		}
		return nil
	})
	if err := group.Wait(); err != nil {
		return err
	}
	for name, member := range f.Members {
		group.Go(func() error { return f.Join(ctx, name, member) })
	}
	return group.Wait()
}

// Join registers a cluster as a member with karmadactl, and waits until it is Ready.
func (f *Fleet) Join(ctx context.Context, name string, member *sandbox.Cluster) error {
	if _, err := sandbox.Output(exec.CommandContext(ctx, filepath.Join(f.bin, "karmadactl"), "join", name,
		"--kubeconfig", f.ControlPlane.Kubeconfig, "--cluster-kubeconfig", member.Kubeconfig)); err != nil {
		return err
	}
	_, err := f.ControlPlane.Kubectl(ctx, "wait", "cluster/"+name, "--for=condition=Ready", "--timeout=3m")
	return err
}

// Contexts returns the administrator's credentials for the control plane, as "karmada", and for each member.
func (f *Fleet) Contexts() map[string]*rest.Config {
	contexts := map[string]*rest.Config{"karmada": f.ControlPlane.Config}
	for name, member := range f.Members {
		contexts[name] = member.Config
	}
	return contexts
}

// Stop ends every program and removes every file.
func (f *Fleet) Stop() {
	if f.ControlPlane != nil {
		f.ControlPlane.Stop()
	}
	for _, member := range f.Members {
		member.Stop()
	}
	_ = os.RemoveAll(f.pki) // a leftover in the temporary directory is not worth failing for
}
