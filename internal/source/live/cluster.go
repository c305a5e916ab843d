// Package live is the Source that reads an API server: from watches that all callers share, and as the caller
// where Berth may not watch.
package live

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"
	corev1 "k8s.io/api/core/v1"

	"berth/internal/k8s"
	"berth/internal/kinds"
	"berth/internal/scheduling/state"
	"berth/internal/source"
)

// loadPatience is how long a request waits for a first list. One of 150,000 pods takes a while.
const loadPatience = 20 * time.Second

var (
	allNodes = k8s.Collection{Resource: source.Nodes}
	// UnfinishedPods leaves out those that hold no room, of which batch clusters keep many.
	UnfinishedPods = k8s.Collection{Resource: source.Pods, FieldSelector: "status.phase!=Succeeded,status.phase!=Failed"}
)

// Watched lists the cluster-wide collections that previews and findings are made from.
func Watched() []k8s.Collection {
	all := []k8s.Collection{allNodes, UnfinishedPods}
	for _, c := range []source.Collection{
		source.Namespaces, source.LimitRanges, source.Quotas, source.Claims, source.Volumes, source.StorageClasses,
		source.CSIDrivers, source.CSINodes, source.Capacities, source.Attachments,
		source.DeviceClasses, source.DeviceSlices, source.DeviceTaintRules, source.DeviceClaims, source.DeviceTemplates,
		source.RuntimeClasses, source.PriorityClasses, source.Budgets, source.PodAutoscalers, source.NodePools,
	} {
		all = append(all, k8s.Collection{Resource: c.GroupVersionResource})
	}
	for _, c := range source.NodeClasses {
		all = append(all, k8s.Collection{Resource: c.GroupVersionResource})
	}
	return all
}

// Options tie a Cluster to the rest of Berth. All are required.
type Options struct {
	Catalogue *kinds.Catalogue
	// Pools gives the autoscaler pools that are declared for the cluster now.
	Pools func() []state.Pool
	// Workloads names, as a reader, the DaemonSets and with idle the workloads that have no ready pod.
	Workloads func(ctx context.Context, reader k8s.Caller, idle bool) (refs []k8s.Ref, complete bool, err error)
	// Unfinished names, as a reader, the workloads of a namespace that lack a pod, or an updated one.
	Unfinished func(ctx context.Context, reader k8s.Caller, namespace string) []k8s.Ref
	// Nodes and Pods share the watches of those.
	Nodes, Pods Index
	// NodeChanged hears of each node that comes, goes, or changes for the scheduler.
	NodeChanged func(name string)
}

// A Cluster is what the callers of one cluster share. Each watch starts on first use.
type Cluster struct {
	// NodeWatch and PodWatch feed the cache.
	NodeWatch, PodWatch func() *k8s.Watch

	api         *k8s.Cluster
	options     Options
	cache       *state.Cache
	nodeSink    *nodeSink
	watchesPods atomic.Bool
	collections map[source.Collection]*collection
	revisions   *lru.Cache[source.Revision, *corev1.PodTemplateSpec]
	// objects holds those last previewed, whole. The caches have them trimmed, and a Pod cannot be made of that.
	objects *lru.Cache[objectKey, *k8s.Object]
	// ownLists joins the requests of one caller that must list nodes or pods for themselves.
	ownLists singleflight.Group
	// listing admits one caller at a time to list every pod.
	listing *semaphore.Weighted
}

// NewCluster asks nothing of the API server yet.
func NewCluster(api *k8s.Cluster, options Options) *Cluster {
	c := &Cluster{api: api, options: options, cache: state.NewCache(), collections: newCollections(api), listing: semaphore.NewWeighted(1)}
	c.nodeSink = &nodeSink{cache: c.cache, index: options.Nodes, changed: options.NodeChanged}
	c.NodeWatch = sync.OnceValue(func() *k8s.Watch { return k8s.StartWatch[corev1.Node](api, allNodes, c.nodeSink) })
	c.PodWatch = sync.OnceValue(func() *k8s.Watch {
		c.watchesPods.Store(true)
		return k8s.StartWatch[corev1.Pod](api, UnfinishedPods, &podSink{cache: c.cache, index: options.Pods})
	})
	// These fail only for a size below 1.
	c.revisions, _ = lru.New[source.Revision, *corev1.PodTemplateSpec](256)
	c.objects, _ = lru.New[objectKey, *k8s.Object](64)
	return c
}

// AwaitLoad reports whether a watch runs. One that does gives an error only if it is still loading
// when patience ends.
func AwaitLoad(ctx context.Context, watch *k8s.Watch) (runs bool, err error) {
	if watch.Healthy() {
		return true, nil
	}
	ctx, cancel := context.WithTimeout(ctx, loadPatience)
	defer cancel()
	err = watch.Wait(ctx)
	return err == nil || ctx.Err() != nil, err
}
