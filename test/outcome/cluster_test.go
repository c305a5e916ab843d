package outcome

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"sigs.k8s.io/yaml"

	"berth/test/harness"
	"berth/test/sandbox"
)

// options run only what bears on an outcome, and have it try again soon.
var options = sandbox.Options{
	Controllers: true, Kubelet: true, KubeletDelay: 150 * time.Millisecond, CSI: true,
	SchedulerConfig: `
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
parallelism: 1
# An idle scheduler does not wait this out. A busy one then comes to pods of low priority too.
podMaxBackoffSeconds: 60`,
	// On a busy machine, preemption in the background can leave the preemptor out of the queue for good.
	SchedulerFlags: []string{"--pod-max-in-unschedulable-pods-duration=5s", "--feature-gates=SchedulerAsyncPreemption=false"},
	APIServerFlags: []string{
		"--runtime-config=/v1/events=false,events.k8s.io/v1=false", "--enable-priority-and-fairness=false",
		"--disable-admission-plugins=ServiceAccount,TaintNodesByCondition,StorageObjectInUseProtection",
	},
	ControllerFlags: []string{
		"--controllers=deployment,replicaset,statefulset,daemonset,job,resourcequota,disruption,serviceaccount," +
			"persistentvolume-binder,attachdetach,ephemeral-volume,taint-eviction-controller,nodelifecycle,podgc",
		"--resource-quota-sync-period=5s", "--pvclaimbinder-sync-period=5s",
	},
}

// A cluster is the control plane that all worlds share, and a Berth in front of it.
type cluster struct {
	*sandbox.Cluster
	*watcher
	berth *harness.Berth
}

func startCluster(t *testing.T) *cluster {
	t.Setenv("GOGC", "400") // for the programs started here, which are short of CPU and not of memory
	c := &cluster{}
	var err error
	c.Cluster, err = sandbox.Start(options)
	must(t, err)
	t.Cleanup(c.Stop)
	must(t, c.Apply(t.Context(), fixtures))
	c.retryPending(t)
	c.watcher, err = startWatcher(t.Context(), c.Client)
	must(t, err)
	c.berth, err = harness.Start(harness.Options{Kubeconfigs: []string{c.Kubeconfig}})
	must(t, err)
	t.Cleanup(c.berth.Stop)
	return c
}

// keepsStatefulMaxUnavailable reports whether this version of Kubernetes has the field turned on.
func (c *cluster) keepsStatefulMaxUnavailable(t *testing.T) bool {
	var set appsv1.StatefulSet
	w := &world{name: metav1.NamespaceDefault}
	probe := &workload{kind: statefulSet, name: "probe", memory: "0", scheduling: scheduling{strategy: strategy{"maxUnavailable": 2}}}
	must(t, yaml.Unmarshal([]byte(w.manifestOf(probe)), &set))
	stored, err := c.Client.AppsV1().StatefulSets(w.name).Create(t.Context(), &set, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	must(t, err)
	return stored.Spec.UpdateStrategy.RollingUpdate.MaxUnavailable != nil
}

// A site is a world that exists in a cluster.
type site struct {
	*cluster
	*world
	// now is the state in which it last settled.
	now state
	// previous is what an undo would bring back, if anything.
	previous *scheduling
}

// swapNodes removes the nodes of some worlds, and adds those of others. The scheduler rewrites the status of
// every pending pod whenever the number of nodes changes, so it is done for many worlds at a time.
func (c *cluster) swapNodes(ctx context.Context, ended, next []*world) error {
	var group errgroup.Group
	for _, w := range ended {
		for _, node := range w.nodes {
			group.Go(func() error { return ignoreNotFound(c.RemoveNode(ctx, node.Name)) })
		}
	}
	for _, w := range next {
		for _, node := range w.nodes {
			group.Go(func() error { return c.AddNode(ctx, node) })
		}
	}
	return group.Wait()
}

// build makes the world on its nodes, and lets it settle.
func (s *site) build(ctx context.Context) error {
	first, second := []string{s.manifestOf(s.target)}, []string{}
	for _, neighbour := range s.neighbours {
		second = append(second, s.manifestOf(neighbour))
	}
	if s.neighboursFirst {
		first, second = second, first
	}
	for _, manifests := range [][]string{append([]string{s.manifest("v1", "Namespace", s.name, "")}, s.ground...), first, second, s.limits} {
		if len(manifests) == 0 {
			continue
		}
		if err := s.create(ctx, manifests); err != nil {
			return err
		}
		if err := s.rest(ctx); err != nil {
			return err
		}
	}
	if err := s.settle(ctx); err != nil {
		return err
	}
	if err := s.startBadRollout(ctx); err != nil {
		return err
	}
	return s.breakThings(ctx)
}

func (s *site) startBadRollout(ctx context.Context) error {
	if s.badRollout == "" {
		return nil
	}
	if err := s.patch(ctx, s.now.target(), s.badRollout); err != nil {
		return err
	}
	return s.settle(ctx)
}

// patch changes an object of the world, and waits until the watch has brought that.
func (s *site) patch(ctx context.Context, object metav1.Object, patch string, subresources ...string) error {
	resource := resourceOf(object)
	stored, err := s.Dynamic.Resource(resource).Namespace(object.GetNamespace()).
		Patch(ctx, object.GetName(), types.StrategicMergePatchType, []byte(patch), metav1.PatchOptions{}, subresources...)
	if err != nil {
		return ignoreNotFound(err)
	}
	return s.catchUp(ctx, resource, stored.GetResourceVersion())
}

func ignoreNotFound(err error) error { return utilerrors.FilterOut(err, apierrors.IsNotFound) }

func (s *site) breakThings(ctx context.Context) error {
	if ready := s.now.readyPods(target); s.unready && len(ready) > 0 {
		if err := s.FailProbe(ctx, s.name, pick(s.dice, ready...).Name); err != nil {
			return err
		}
	}
	if s.deadNode {
		if err := s.StopNode(ctx, pick(s.dice, s.nodes...).Name); err != nil {
			return err
		}
	}
	if !s.unready && !s.deadNode {
		return nil
	}
	if err := s.settle(ctx); err != nil {
		return err
	}
	return s.endTolerations(ctx, func(pod *corev1.Pod) bool { return !s.recentlyDead || pod.Labels["app"] != target })
}

// endTolerations lets time pass: it deletes, of some pods, those that tolerate their node only for a while.
func (s *site) endTolerations(ctx context.Context, of func(*corev1.Pod) bool) error {
	return s.delete(ctx, slices.DeleteFunc(all[*corev1.Pod](s.now), func(pod *corev1.Pod) bool {
		_, forever := s.now.tolerates(pod)
		return forever || !isActive(pod) || !of(pod)
	}))
}

// delete deletes pods, and lets the world settle.
func (s *site) delete(ctx context.Context, doomed []*corev1.Pod) error {
	if len(doomed) == 0 {
		return nil
	}
	for _, pod := range doomed {
		if err := s.Client.CoreV1().Pods(s.name).Delete(ctx, pod.Name, metav1.DeleteOptions{}); ignoreNotFound(err) != nil {
			return err
		}
	}
	return s.settle(ctx)
}

func (s *site) create(ctx context.Context, manifests []string) error {
	for _, manifest := range manifests {
		object := &unstructured.Unstructured{}
		if err := yaml.Unmarshal([]byte(manifest), object); err != nil {
			return fmt.Errorf("%w in %s", err, manifest)
		}
		resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
		object.SetNamespace(s.namespaceFor(resource))
		stored, err := s.Dynamic.Resource(resource).Namespace(object.GetNamespace()).Create(ctx, object, metav1.CreateOptions{})
		if err != nil {
			return err
		}
		if err := s.catchUp(ctx, resource, stored.GetResourceVersion()); err != nil {
			return err
		}
	}
	return nil
}

func (s *site) namespaceFor(resource schema.GroupVersionResource) string {
	if slices.Contains([]string{"namespaces", "nodes", "persistentvolumes", "storageclasses", "csinodes"}, resource.Resource) {
		return ""
	}
	return s.name
}

// remove deletes what would slow later worlds down, owners first: no garbage collector runs. It goes round until all
// is gone, since a controller that has not heard of its object's end makes what that owned again.
func (s *site) remove(ctx context.Context) error {
	now := metav1.DeleteOptions{GracePeriodSeconds: new(int64), PropagationPolicy: new(metav1.DeletePropagationBackground)}
	return sandbox.AwaitContext(ctx, func() error {
		for _, resource := range watched {
			if resource == namespaces || resource == attachments || resource == nodes {
				continue
			}
			var left error
			for _, object := range s.objects(resource, s.name) {
				left = cmp.Or(s.Dynamic.Resource(resource).Namespace(s.namespaceFor(resource)).Delete(ctx, object.GetName(), now), errStillThere)
			}
			if left != nil {
				return fmt.Errorf("remove the %s: %w", resource.Resource, left)
			}
		}
		return nil
	})
}

var errStillThere = errors.New("some are still there")
