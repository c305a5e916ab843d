package k8s

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"

	"berth/internal/problem"
)

const reloadEvery = time.Second

// Options say where the clusters are and what to keep of them.
type Options struct {
	// Kubeconfigs default to $KUBECONFIG, else ~/.kube/config, else the pod's service account.
	Kubeconfigs []string
	// Contexts, if there are any, take the place of the kubeconfigs.
	Contexts []Context
	// Cacheable picks the kinds that are read from a cache. The others are always read live.
	Cacheable func(schema.GroupKind) bool
	Logger    *slog.Logger
}

// A Registry holds one Cluster for each context, and follows changes to the kubeconfig files.
type Registry struct {
	options  Options
	memos    *memos
	clusters atomic.Pointer[map[string]*Cluster]
	ctx      context.Context
	stop     context.CancelFunc
	running  sync.WaitGroup

	mu    sync.Mutex
	files []*kubeconfig
	stamp string
}

// Open reads the kubeconfigs. It connects to nothing: each cluster is dialled on first use.
func Open(options Options) (*Registry, error) {
	options.Logger = cmp.Or(options.Logger, slog.Default())
	if options.Cacheable == nil {
		options.Cacheable = func(schema.GroupKind) bool { return false }
	}
	r := &Registry{options: options, memos: newMemos(memoBudget)}
	r.ctx, r.stop = context.WithCancel(context.Background())
	r.clusters.Store(&map[string]*Cluster{})
	if len(options.Contexts) > 0 {
		r.replace(targetsOf(r.ctx, options.Contexts))
		return r, nil
	}
	files, err := findKubeconfigs(options.Kubeconfigs)
	if err != nil {
		r.Close()
		return nil, err
	}
	r.files = files
	r.reload()
	if !slices.ContainsFunc(files, func(f *kubeconfig) bool { return f.config != nil && len(f.config.Contexts) > 0 }) {
		return r.withoutContexts()
	}
	r.running.Go(func() { wait.Until(r.reload, reloadEvery, r.ctx.Done()) })
	return r, nil
}

// withoutContexts turns to the pod's service account, unless a kubeconfig was meant and is at fault.
func (r *Registry) withoutContexts() (*Registry, error) {
	var paths []string
	var broken error
	for _, f := range r.files {
		paths, broken = append(paths, f.path), errors.Join(broken, f.err)
	}
	pod, err := inClusterTarget()
	if broken == nil && err == nil && len(r.options.Kubeconfigs) == 0 {
		r.files, r.stamp = nil, ""
		r.replace(map[string]target{InClusterName: pod})
		return r, nil
	}
	r.Close()
	return nil, cmp.Or(broken, fmt.Errorf("found no context in %s: name a kubeconfig that has one with --kubeconfig", strings.Join(paths, ", ")))
}

func (r *Registry) reload() {
	r.mu.Lock()
	defer r.mu.Unlock()
	// Stamped before reading, so that a write in between is noticed the next time.
	now := stampAll(r.files)
	if now == r.stamp || r.ctx.Err() != nil {
		return
	}
	r.stamp = now
	for _, f := range r.files {
		if f.load(); f.err != nil {
			r.options.Logger.Warn("kubeconfig is unreadable", "error", f.err)
		}
	}
	r.replace(resolveContexts(r.files))
}

// replace keeps the clusters whose context is unchanged, with their caches, and ends the others.
func (r *Registry) replace(targets map[string]target) {
	before, after := *r.clusters.Load(), map[string]*Cluster{}
	for name, t := range targets {
		if old := before[name]; old != nil && old.target.same(t) {
			after[name] = old
		} else {
			after[name] = newCluster(r, name, t)
		}
	}
	r.clusters.Store(&after)
	for name, old := range before {
		if after[name] != old {
			old.stop()
		}
	}
}

// Cluster finds a cluster by name. A caller who signed in with a cluster's token finds only that one.
func (r *Registry) Cluster(caller Caller, name string) (*Cluster, error) {
	c := (*r.clusters.Load())[name]
	if c == nil {
		r.reload()
		c = (*r.clusters.Load())[name]
	}
	switch {
	case c == nil || !caller.reaches(name):
		return nil, problem.New(problem.ClusterNotFound, "there is no cluster named %q; /k8s/clusters lists them", name)
	case c.target.err != nil:
		return nil, c.misconfigured(c.target.err)
	}
	return c, nil
}

// Names lists the clusters that a caller may address, in byte order.
func (r *Registry) Names(caller Caller) []string {
	names := slices.Sorted(maps.Keys(*r.clusters.Load()))
	return slices.DeleteFunc(names, func(name string) bool { return !caller.reaches(name) })
}

// FromFiles reports whether its one cluster was read from files.
func (r *Registry) FromFiles() bool {
	return len(r.options.Contexts) > 0 && r.options.Contexts[0].Files != nil
}

// Close ends every watch and connection.
func (r *Registry) Close() {
	r.mu.Lock()
	r.stop()
	r.mu.Unlock()
	r.running.Wait()
}
