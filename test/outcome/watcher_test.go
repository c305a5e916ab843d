package outcome

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"

	"berth/test/sandbox"
)

var (
	core, apps, storage = corev1.SchemeGroupVersion.WithResource, appsv1.SchemeGroupVersion.WithResource, storagev1.SchemeGroupVersion.WithResource

	pods, nodes, namespaces, attachments = core("pods"), core("nodes"), core("namespaces"), storage("volumeattachments")

	// watched is all that a world is made of, owners first.
	watched = []schema.GroupVersionResource{
		core("resourcequotas"), policyv1.SchemeGroupVersion.WithResource("poddisruptionbudgets"),
		apps("deployments"), apps("statefulsets"), apps("daemonsets"), batchv1.SchemeGroupVersion.WithResource("jobs"),
		apps("replicasets"), apps("controllerrevisions"), pods,
		core("persistentvolumeclaims"), core("persistentvolumes"), storage("storageclasses"), storage("csistoragecapacities"),
		attachments, storage("csinodes"), nodes, namespaces,
	}
)

// A watcher follows every world, so that waiting for one costs the API server nothing.
type watcher struct {
	stores map[schema.GroupVersionResource]cache.Indexer
	// seen has by resource the version of the last event that was handled.
	seen sync.Map
	// histories has a *history by the name of its world.
	histories sync.Map
}

func startWatcher(ctx context.Context, client kubernetes.Interface) (*watcher, error) {
	w, factory := &watcher{stores: map[schema.GroupVersionResource]cache.Indexer{}}, informers.NewSharedInformerFactory(client, 0)
	for _, resource := range watched {
		generic, err := factory.ForResource(resource)
		if err != nil {
			return nil, err
		}
		informer := generic.Informer()
		w.stores[resource] = informer.GetIndexer()
		if err := informer.AddIndexers(cache.Indexers{worldKey: worldOf}); err != nil {
			return nil, err
		}
		if _, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
			AddFunc:    func(object any) { w.handle(resource, object, false) },
			UpdateFunc: func(_, object any) { w.handle(resource, object, false) },
			DeleteFunc: func(object any) { w.handle(resource, object, true) },
		}); err != nil {
			return nil, err
		}
	}
	factory.Start(ctx.Done())
	factory.WaitForCacheSync(ctx.Done())
	return w, nil
}

func worldOf(object any) ([]string, error) {
	if attachment, is := object.(*storagev1.VolumeAttachment); is {
		name, _, _ := strings.Cut(attachment.Spec.NodeName, "-")
		return []string{name}, nil
	}
	return []string{object.(metav1.Object).GetLabels()[worldKey]}, nil
}

func (w *watcher) handle(resource schema.GroupVersionResource, event any, gone bool) {
	object, is := event.(metav1.Object)
	if !is {
		return
	}
	if h, recording := w.histories.Load(object.GetNamespace()); recording {
		switch o := object.(type) {
		case *corev1.Pod:
			h.(*history).add(o, gone)
		case *appsv1.ReplicaSet:
			h.(*history).addScale(o)
		}
	}
	w.seen.Store(resource, object.GetResourceVersion())
}

// catchUp waits until the watch of a resource has brought a write.
func (w *watcher) catchUp(ctx context.Context, resource schema.GroupVersionResource, version string) error {
	return sandbox.AwaitContext(ctx, func() error {
		if seen, found := w.seen.Load(resource); found {
			if order, err := resourceversion.CompareResourceVersion(seen.(string), version); err != nil || order >= 0 {
				return err
			}
		}
		return fmt.Errorf("the watch of %s is behind", resource.Resource)
	})
}

func (w *watcher) objects(resource schema.GroupVersionResource, world string) (objects []metav1.Object) {
	indexed, _ := w.stores[resource].ByIndex(worldKey, world) // fails only without the index
	for _, object := range indexed {
		objects = append(objects, object.(metav1.Object))
	}
	slices.SortFunc(objects, func(a, b metav1.Object) int { return strings.Compare(a.GetName(), b.GetName()) })
	return objects
}

func (w *watcher) look(world string) (s state) {
	for _, resource := range watched {
		s = append(s, w.objects(resource, world)...)
	}
	return s
}
