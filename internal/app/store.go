package app

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/adrg/xdg"

	"berth/internal/config"
	"berth/internal/k8s"
	"berth/internal/store"
)

// openStore touches nothing: a store that cannot be written stops bulk jobs and sign-outs, and not the rest of Berth.
func openStore(settings *config.Config, clusters *k8s.Registry, local bool) (store.Store, error) {
	if local || clusters.FromFiles() || settings.StateNamespace == "" {
		return store.Files(cmp.Or(settings.StateDir, filepath.Join(xdg.StateHome, "berth"))), nil
	}
	home, err := clusters.Home(settings.StateCluster)
	if err != nil {
		return nil, fmt.Errorf("stateCluster: %w", err)
	}
	return store.ConfigMaps{Cluster: home, Namespace: settings.StateNamespace}, nil
}
