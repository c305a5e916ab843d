package main

import (
	"context"
	"log"

	"k8s.io/client-go/rest"

	"berth/test/demo/world"
	"berth/test/karmada"
	"berth/test/sandbox"
)

type clusters interface {
	Contexts() map[string]*rest.Config
	Stop()
}

// A tour says where to begin.
type tour struct {
	cluster string // the context that the sign-in link opens
	hint    string
}

// start also returns the cluster in whose directory the demo keeps its files.
func start(ctx context.Context, o options) (all clusters, home *sandbox.Cluster, first tour, err error) {
	if o.karmada {
		log.Println("Starting Karmada and its members amber and birch; this takes about a minute...")
		fleet, err := karmada.StartShop(ctx, karmada.Options{})
		if err != nil {
			return nil, nil, tour{}, err
		}
		return fleet, fleet.ControlPlane, tour{"karmada", "The cluster karmada is the control plane: edit its policy shop/web, or rename its member amber."}, nil
	}
	if o.large {
		log.Println("Starting a cluster of 5,000 nodes...")
		large, err := world.StartLarge(ctx)
		return large, large.Cluster, tour{"large", "Half of its Deployments run only in zone a: see what happens if that is lost."}, err
	}
	log.Println("Starting the clusters staging and production...")
	w, err := world.Start(ctx)
	if err != nil {
		return nil, nil, tour{}, err
	}
	return w, w.Staging, tour{"staging", worldHint}, nil
}

const worldHint = `The Deployment ml/trainer in the cluster staging is pending. In production, see what Berth forecasts if you
  - give ml/inference the priority class business-critical,
  - move monitoring/grafana to the pool storage, or
  - mistype the pool in the node selector of data/postgres.
Its Findings page has risks to fix, and its What if page shows what goes down with each zone.`
