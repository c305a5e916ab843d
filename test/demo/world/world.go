// Package world fills sandbox clusters with the nodes and workloads that the demo and the browser tests show.
//
// Both clusters have the same twelve nodes and the workloads of common.yaml. Staging alone has the Deployment
// ml/trainer, which is pending: it selects the GPU nodes and does not tolerate their taint.
// Production alone has full GPU nodes, volumes, and the risks that its two files describe.
package world

import (
	"context"
	"embed"
	"fmt"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"

	"berth/test/sandbox"
)

// LimitedUser may edit workloads in LimitedNamespace, and has no other rights.
const (
	LimitedUser      = "shop-developer"
	LimitedNamespace = "shop"
)

//go:embed *.yaml
var manifests embed.FS

// A World is the two running clusters.
type World struct{ Staging, Production *sandbox.Cluster }

// Start runs both clusters, and returns when every workload but the pending one is up.
func Start(ctx context.Context) (*World, error) {
	w := &World{}
	options := sandbox.Full()
	options.CSI = true
	group, ctx := errgroup.WithContext(ctx)
	for name, cluster := range map[string]**sandbox.Cluster{"staging": &w.Staging, "production": &w.Production} {
		group.Go(func() (err error) {
			if *cluster, err = sandbox.Start(options); err != nil {
				return err
			}
			return fill(ctx, *cluster, name)
		})
	}
	if err := group.Wait(); err != nil {
		w.Stop()
		return nil, err
	}
	return w, nil
}

// Contexts returns the administrator's credentials for each cluster, by context name.
func (w *World) Contexts() map[string]*rest.Config {
	return map[string]*rest.Config{"staging": w.Staging.Config, "production": w.Production.Config}
}

// Stop ends both clusters.
func (w *World) Stop() {
	for _, cluster := range []*sandbox.Cluster{w.Staging, w.Production} {
		if cluster != nil {
			cluster.Stop()
		}
	}
}

func fill(ctx context.Context, cluster *sandbox.Cluster, name string) error {
	for _, node := range nodes() {
		if err := cluster.AddNode(ctx, node); err != nil {
			return fmt.Errorf("add node %s to %s: %w", node.Name, name, err)
		}
		if name == "production" && node.Name == "general-a" {
			if err := deploy(ctx, cluster, "production-first.yaml"); err != nil {
				return err
			}
		}
	}
	if err := cluster.InstallCRD(ctx, sandbox.CRD{Group: "apps.tkestack.io", Version: "v1", Kind: "TApp"}); err != nil {
		return err
	}
	return deploy(ctx, cluster, "common.yaml", name+".yaml")
}

// deploy applies the files, and waits for their workloads.
func deploy(ctx context.Context, cluster *sandbox.Cluster, files ...string) error {
	for _, file := range files {
		content, err := manifests.ReadFile(file)
		if err != nil {
			return err
		}
		if err := cluster.Apply(ctx, string(content)); err != nil {
			return fmt.Errorf("apply %s: %w", file, err)
		}
	}
	return sandbox.AwaitContext(ctx, func() error { return settled(ctx, cluster) })
}
