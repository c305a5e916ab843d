package main

import (
	"cmp"
	"fmt"
	"log"
	"maps"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth/test/sandbox"
)

const (
	namespaces = 100
	revision   = "5d8f7c9b64"
)

// The priority classes are dealt round the Deployments. The first has the highest, and so could preempt.
var (
	priorityClasses = []string{"critical", "", "batch"}
	priorities      = map[string]int32{"critical": 1000, "batch": -10}
)

// An estate is a made-up cluster: nodes in four pools and three zones, and Deployments with all their pods running.
type estate struct {
	nodes       int
	deployments []*appsv1.Deployment
	// pods holds the Deployment of each pod.
	pods []*appsv1.Deployment
	// mounting holds the Deployments that have a volume.
	mounting []*appsv1.Deployment
	// sample is a pod that a real API server has stored and a kubelet's stand-in has started.
	sample  *corev1.Pod
	cluster *sandbox.Cluster
	// berth is nil until a row asks for it, and replaced counts the pods that churn has replaced.
	berth    *server
	replaced int
}

// newEstate gives the first Deployment a pod on every tenth node, with both anti-affinity and a hard spread. The others
// share the remaining pods. Each hundred of them lie in a hundred namespaces.
func (b *bench) newEstate(nodes, pods, workloads int) *estate {
	e := &estate{nodes: nodes}
	for i, d := range b.deployments(workloads) {
		replicas := int32((pods - len(e.pods) + workloads - i - 1) / (workloads - i))
		spec := &d.Spec.Template.Spec
		if i == 0 {
			replicas = int32(nodes / 10)
			spec.NodeSelector, spec.Affinity, spec.TopologySpreadConstraints = nil, separateNodes(d.Spec.Selector), evenZones(d.Spec.Selector)
		}
		if spec.NodeSelector == nil {
			spec.Tolerations = nil
		}
		d.Namespace = fmt.Sprint("team-", (i+i/namespaces)%namespaces)
		if spec.PriorityClassName = priorityClasses[i%len(priorityClasses)]; i == 0 || i%10 == 1 {
			e.mountVolume(d)
		}
		d.TypeMeta, d.Generation, d.Spec.Replicas = metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"}, 1, &replicas
		d.Status = appsv1.DeploymentStatus{ObservedGeneration: 1, Replicas: replicas, UpdatedReplicas: replicas, ReadyReplicas: replicas, AvailableReplicas: replicas}
		e.deployments = append(e.deployments, d)
		for range replicas {
			e.pods = append(e.pods, d)
		}
	}
	return e
}

// constrained gives the Deployments of the usual size that have anti-affinity or a hard spread.
func (e *estate) constrained() []*appsv1.Deployment {
	return slices.DeleteFunc(slices.Clone(e.deployments[1:]), func(d *appsv1.Deployment) bool {
		return d.Spec.Template.Spec.Affinity == nil && d.Spec.Template.Spec.TopologySpreadConstraints == nil
	})
}

func nodeName(i int) string { return fmt.Sprintf("ip-10-%d-%d-17.internal", i/250, i%250) }

func zoneOf(node int) string { return fmt.Sprint("zone-", node/3%3) }

// node taints only the GPU pool, which is one node in twenty.
func (e *estate) node(i int) storable {
	pool, zone := pools[i%3], zoneOf(i)
	var taints []corev1.Taint
	if i%20 == 19 {
		pool, taints = "gpu", []corev1.Taint{{Key: "pool", Value: "gpu", Effect: corev1.TaintEffectNoSchedule}}
	}
	room := corev1.ResourceList{"cpu": resource.MustParse("16"), "memory": resource.MustParse("64Gi"), "ephemeral-storage": resource.MustParse("100Gi"), "pods": resource.MustParse("110")}
	node := &corev1.Node{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Node"},
		ObjectMeta: metav1.ObjectMeta{Name: nodeName(i), Labels: map[string]string{
			corev1.LabelHostname: nodeName(i), corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64", corev1.LabelInstanceTypeStable: "large",
			corev1.LabelTopologyZone: zone, corev1.LabelTopologyRegion: "north", "pool": pool, "rack": fmt.Sprint("rack-", i/40),
		}},
		Spec:   corev1.NodeSpec{Taints: taints},
		Status: corev1.NodeStatus{Capacity: room, Allocatable: room, Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}},
	}
	for _, product := range products {
		node.Status.Images = append(node.Status.Images, corev1.ContainerImage{Names: []string{"example.com/" + product + ":1.0"}, SizeBytes: 1 << 27})
	}
	return node
}

func (e *estate) replicaSet(i int) storable {
	d := e.deployments[i]
	return &appsv1.ReplicaSet{
		TypeMeta: metav1.TypeMeta{APIVersion: "apps/v1", Kind: "ReplicaSet"},
		ObjectMeta: metav1.ObjectMeta{Name: d.Name + "-" + revision, Namespace: d.Namespace, OwnerReferences: []metav1.OwnerReference{
			*metav1.NewControllerRef(d, d.GroupVersionKind()),
		}},
		Spec: appsv1.ReplicaSetSpec{Replicas: d.Spec.Replicas, Selector: d.Spec.Selector, Template: d.Spec.Template},
	}
}

// pod deals the pods round the nodes, so that no two of a Deployment share one.
func (e *estate) pod(i int) *corev1.Pod {
	d := e.pods[i%len(e.pods)]
	set := d.Name + "-" + revision
	pod := &corev1.Pod{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}, Spec: d.Spec.Template.Spec, Status: e.sample.Status}
	pod.ObjectMeta = metav1.ObjectMeta{
		Name: fmt.Sprintf("%s-%05x", set, i), GenerateName: set + "-", Namespace: d.Namespace, ManagedFields: e.sample.ManagedFields,
		Labels:          map[string]string{appsv1.DefaultDeploymentUniqueLabelKey: revision},
		OwnerReferences: []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "ReplicaSet", Name: set, UID: e.sample.UID, Controller: new(true)}},
	}
	maps.Copy(pod.Labels, d.Spec.Template.Labels)
	pod.Spec.NodeName, pod.Spec.Priority = nodeName(i%e.nodes), new(priorities[pod.Spec.PriorityClassName])
	pod.Spec.Tolerations = append(e.sample.Spec.Tolerations[:2:2], pod.Spec.Tolerations...)
	return pod
}

func (b *bench) startEstate(nodes, pods, workloads int) (*estate, error) {
	return b.host(*b.newEstate(nodes, pods, workloads))
}

// host gives a copy of an estate a control plane of its own.
func (b *bench) host(copied estate) (*estate, error) {
	e := &copied
	c, err := b.cluster(sandbox.Options{})
	if err != nil {
		return nil, err
	}
	for name, value := range priorities {
		class := &schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: name}, Value: value}
		if _, err := c.Client.SchedulingV1().PriorityClasses().Create(b.ctx, class, metav1.CreateOptions{}); err != nil {
			return nil, err
		}
	}
	if e.sample, err = b.samplePod(c, e.deployments[0]); err != nil {
		return nil, err
	}
	e.cluster, e.berth = c, nil
	c.StopAPIServer()
	return e, cmp.Or(
		b.store(c, "namespaces", namespaces, func(i int) storable {
			return &corev1.Namespace{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"}, ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("team-", i)}}
		}),
		b.store(c, "minions", e.nodes, e.node),
		b.store(c, "deployments", len(e.deployments), func(i int) storable { return e.deployments[i] }),
		b.store(c, "replicasets", len(e.deployments), e.replicaSet),
		b.store(c, "pods", len(e.pods), func(i int) storable { return e.pod(i) }),
		b.storeVolumes(c, e),
		b.store(c, "poddisruptionbudgets", len(e.deployments)/budgetEvery, e.budget),
		c.StartAPIServer())
}

// loaded gives an estate and its Berth, once that has loaded the nodes and pods.
func (b *bench) loaded(start func() (*estate, error)) (*estate, *server, error) {
	e, err := start()
	if err != nil {
		return nil, nil, err
	}
	if e.berth == nil {
		if e.berth, err = b.serve(e.cluster.Kubeconfig); err != nil {
			return nil, nil, err
		}
		began := time.Now()
		defer func() {
			log.Printf("Berth loaded %d nodes and %d pods in %s", e.nodes, len(e.pods), brief(time.Since(began)))
		}()
	}
	return e, e.berth, b.awaitPlacement(e.berth, e)
}

func (b *bench) samplePod(c *sandbox.Cluster, d *appsv1.Deployment) (*corev1.Pod, error) {
	pods := c.Client.CoreV1().Pods(metav1.NamespaceDefault)
	spec := d.Spec.Template.Spec
	spec.PriorityClassName = "" // admission may not have seen the class yet
	pod, err := pods.Create(b.ctx, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "sample"}, Spec: spec}, metav1.CreateOptions{})
	if err == nil {
		pod, err = pods.UpdateStatus(b.ctx, sandbox.Running(pod), metav1.UpdateOptions{FieldManager: "kubelet"})
	}
	if err != nil {
		return nil, err
	}
	return pod, pods.Delete(b.ctx, pod.Name, metav1.DeleteOptions{})
}
