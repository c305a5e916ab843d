// Package source says what a question needs of a cluster. The package live below it reads that from an API server.
package source

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/karmada"
	"berth/internal/kinds"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
)

// A Source is a cluster as one caller may know it. It is safe for concurrent use, and what it gives is shared and
// must not be changed. It may hold more than the caller may list: that counts, and only MayList lets it be named.
type Source interface {
	// Snapshot gives the nodes and pods. It is Forbidden for a caller who may not list nodes.
	// Where not all pods can be read, it holds those of the namespace, if any, and says so in Objects.SomePods.
	Snapshot(ctx context.Context, namespace string) (*state.Snapshot, error)
	// Placements is Snapshot for a caller who may not list nodes, with Objects.NodesHidden set. It is Forbidden unless MayPlace.
	Placements(ctx context.Context, namespace string) (*state.Snapshot, error)
	// MayPlace reports whether the caller may get placements in a namespace.
	MayPlace(ctx context.Context, namespace string) bool
	// Unscheduled gives a snapshot with no nodes, and those of a namespace's pods without a node that the caller may list.
	Unscheduled(ctx context.Context, namespace string) *state.Snapshot
	// List gives a collection, or at least its part in a namespace ("" for all). It is nil if that cannot be read.
	List(ctx context.Context, collection Collection, namespace string) *Store
	// Held is List where that takes no waiting, and nil otherwise.
	Held(collection Collection) *Store
	// Now is the time in the cluster. In one that was read from files it stands still.
	Now() time.Time
	// DeclaredPools are the autoscaler pools that no object describes.
	DeclaredPools() []state.Pool
	// Revision gives the pod template that a controller keeps in an object, or nil if it cannot be read.
	Revision(ctx context.Context, revision Revision) *corev1.PodTemplateSpec
	// Workload gives an object of a catalogued kind, perhaps trimmed, or nil if the caller cannot read it.
	Workload(ctx context.Context, kind schema.GroupVersionKind, namespace, name string) *kinds.Object
	// Controller is Workload for the controller of some pods. It counts whoever asks.
	Controller(ctx context.Context, ref state.Ref) *kinds.Object
	// Templates gives the pod templates that no pod speaks for: those of DaemonSets and, with idle, of
	// workloads that may have no pod. complete is false if some could not be read.
	Templates(ctx context.Context, idle bool) (templates []simulate.Template, complete bool, err error)
	// Unfinished gives the workloads of a namespace that lack a pod, or an updated one, as far as they can be read.
	Unfinished(ctx context.Context, namespace string) []*kinds.Object
	// ReplicaSets gives those of a Deployment, and perhaps others, as far as they can be read. They count whoever asks.
	ReplicaSets(ctx context.Context, deployment *kinds.Object) []*kinds.Object
	// Events gives those of a namespace that the caller may read. It may leave out the routine ones.
	Events(ctx context.Context, namespace string) []*corev1.Event
	// MayList reports whether the caller may list a resource in a namespace, or with "" in all.
	MayList(ctx context.Context, resource schema.GroupResource, namespace string) bool
	// DryRunPod gives what the API server would store for a new Pod. It may say ErrNoDryRun or ErrMayNotCreate.
	DryRunPod(ctx context.Context, pod *corev1.Pod) (*corev1.Pod, error)
	// IsKarmada reports whether the cluster is a Karmada control plane, whose workloads are templates for its members.
	IsKarmada(ctx context.Context) bool
	// Bindings gives those of a namespace in such a control plane, if the caller may list them.
	Bindings(ctx context.Context, namespace string) ([]*karmada.Binding, error)
	// PolicyImpact judges a change to a Karmada policy against the members and bindings.
	PolicyImpact(ctx context.Context, before, after *kinds.Object, limit int) (*karmada.Impact, error)
}

// The reasons for which a Source skips a dry run.
var (
	ErrNoDryRun     = errors.New("there is no API server to ask")
	ErrMayNotCreate = errors.New("the caller may not create pods")
)
