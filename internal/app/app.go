// Package app wires Berth's parts together, and holds the state of each cluster.
package app

import (
	"context"
	"fmt"
	"io"
	"log/slog"

	"berth/internal/api"
	"berth/internal/auth"
	"berth/internal/bulk"
	"berth/internal/check"
	"berth/internal/config"
	"berth/internal/editor"
	"berth/internal/findings"
	"berth/internal/k8s"
	"berth/internal/kinds"
	"berth/internal/manifest"
	"berth/internal/metrics"
	"berth/internal/offline"
	"berth/internal/scheduling/state"
	"berth/internal/store"
)

// Options override the config file.
type Options struct {
	Kubeconfigs []string
	// Contexts, if there are any, take the place of the kubeconfigs.
	Contexts []k8s.Context
	// From, if set, names files and folders that hold the one cluster. The server is then read-only.
	From []string
	// Stdin is what From reads for "-".
	Stdin io.Reader
	// Config is the path of the config file, if there is one.
	Config   string
	ReadOnly bool
	// LocalRecords keeps batch records in a folder, though the config file names a cluster for them.
	LocalRecords bool
	// Key, if set, takes the place of the signing key that is kept.
	Key     []byte
	Version string
	Log     *slog.Logger
}

// NewServer connects to no cluster yet. Its Clusters are to be closed.
func NewServer(options Options) (*api.Server, error) {
	log := options.Log
	file, err := config.Open(options.Config, log)
	if err != nil {
		return nil, err
	}
	settings := file.Current()
	key := options.Key
	if key == nil {
		if key, err = auth.LoadKey(); err != nil {
			return nil, err
		}
	}
	catalogue, err := kinds.Load(settings.Kinds...)
	if err != nil {
		return nil, fmt.Errorf("load the kinds: %w", err)
	}
	if len(options.Kubeconfigs) == 0 {
		options.Kubeconfigs = settings.Kubeconfigs
	}
	var header offline.Header
	if len(options.From) > 0 {
		files, err := readFiles(options, catalogue)
		if err != nil {
			return nil, err
		}
		header, options.Contexts, options.ReadOnly = files.Header, []k8s.Context{files.Context()}, true
	}
	clusters, err := k8s.Open(k8s.Options{Kubeconfigs: options.Kubeconfigs, Contexts: options.Contexts, Cacheable: catalogue.IsWorkload, Logger: log})
	if err != nil {
		return nil, err
	}
	records, err := openStore(settings, clusters, options.LocalRecords)
	if err != nil {
		return nil, err
	}
	states := NewClusters(catalogue, func(cluster string) []state.Pool { return header.DeclaredPools(file.Current().PoolsOf(cluster)) })
	server := &api.Server{
		Config:    file,
		Auth:      auth.New(key, file, whoami(clusters), records),
		Clusters:  clusters,
		Editor:    &editor.Editor{Clusters: clusters, Catalogue: catalogue, Key: key, Source: states.Source, Version: options.Version, ReadOnly: options.ReadOnly || settings.ReadOnly, Audit: log},
		Workloads: states.Workloads,
		Log:       log,
	}
	server.Findings = &findings.Service{Clusters: clusters, Workloads: states.Workloads, Source: states.Source}
	server.Check = &check.Service{Catalogue: catalogue, Findings: server.Findings}
	server.Metrics = metrics.New(options.Version, clusters, func() metrics.Findings { return server.Findings.Counts(file.Current().CountAllFindings) })
	server.Editor.Count = server.Metrics.Wrote
	server.Bulk = &bulk.Service{Editor: server.Editor, Workloads: server.Workloads, Store: records, Log: log}
	if clusters.FromFiles() {
		server.Bulk.Store = store.None{}
	}
	return server, nil
}

func readFiles(options Options, catalogue *kinds.Catalogue) (*offline.Cluster, error) {
	files, err := manifest.Load(options.Stdin, options.From...)
	if err != nil {
		return nil, err
	}
	return offline.Read(catalogue, files...)
}

func whoami(clusters *k8s.Registry) auth.Whoami {
	return func(ctx context.Context, name, token string) (string, []string, error) {
		cluster, err := clusters.Cluster(k8s.Caller{Token: token, Cluster: name}, name)
		if err != nil {
			return "", nil, err
		}
		return cluster.Whoami(ctx, token)
	}
}
