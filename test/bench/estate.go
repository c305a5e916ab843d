package main

import (
	"cmp"
	"fmt"
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth/test/sandbox"
)

const (
	usualReplicas = 15
	revision      = "5d8f7c9b64"
)

// An estate is a made-up cluster: nodes in four pools and three zones, and Deployments with all their pods running.
type estate struct {
	nodes       int
	deployments []*appsv1.Deployment
	// pods holds the Deployment of each pod.
	pods []*appsv1.Deployment
	// sample is a pod that a real API server has stored and a kubelet's stand-in has started.
	sample *corev1.Pod
}

// newEstate gives the first Deployment a pod on every tenth node. It, and every third one, keeps its pods on
// separate nodes and spread over the zones.
func (b *bench) newEstate(nodes, pods int) *estate {
	e := &estate{nodes: nodes}
	for i, d := range b.deployments(pods/usualReplicas + 1) {
		replicas := int32(min(usualReplicas, pods-len(e.pods)))
		if i == 0 {
			replicas = int32(nodes / 10)
		}
		if replicas <= 0 {
			break
		}
		if spec := &d.Spec.Template.Spec; i%3 == 0 {
			spec.NodeSelector, spec.Tolerations = nil, nil
			spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
				RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{TopologyKey: corev1.LabelHostname, LabelSelector: d.Spec.Selector}},
			}}
			spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{
				TopologyKey: corev1.LabelTopologyZone, MaxSkew: 1, WhenUnsatisfiable: corev1.DoNotSchedule, LabelSelector: d.Spec.Selector,
			}}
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

func nodeName(i int) string { return fmt.Sprintf("ip-10-%d-%d-17.internal", i/250, i%250) }

// node taints only the GPU pool, which is one node in twenty.
func (e *estate) node(i int) storable {
	pool, zone := pools[i%3], fmt.Sprint("zone-", i/3%3)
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
	pod.Spec.NodeName, pod.Spec.Priority = nodeName(i%e.nodes), e.sample.Spec.Priority
	pod.Spec.Tolerations = append(e.sample.Spec.Tolerations[:2:2], pod.Spec.Tolerations...)
	return pod
}

func (b *bench) startEstate(e *estate) (*sandbox.Cluster, error) {
	c, err := b.cluster(sandbox.Options{})
	if err != nil {
		return nil, err
	}
	if e.sample, err = b.samplePod(c, e.deployments[0]); err != nil {
		return nil, err
	}
	c.StopAPIServer()
	return c, cmp.Or(
		b.store(c, "namespaces", len(e.deployments)/perNamespace+1, func(i int) storable {
			return &corev1.Namespace{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"}, ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("team-", i)}}
		}),
		b.store(c, "minions", e.nodes, e.node),
		b.store(c, "deployments", len(e.deployments), func(i int) storable { return e.deployments[i] }),
		b.store(c, "replicasets", len(e.deployments), e.replicaSet),
		b.store(c, "pods", len(e.pods), func(i int) storable { return e.pod(i) }),
		c.StartAPIServer())
}

func (b *bench) samplePod(c *sandbox.Cluster, d *appsv1.Deployment) (*corev1.Pod, error) {
	pods := c.Client.CoreV1().Pods(metav1.NamespaceDefault)
	pod, err := pods.Create(b.ctx, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "sample"}, Spec: d.Spec.Template.Spec}, metav1.CreateOptions{})
	if err == nil {
		pod, err = pods.UpdateStatus(b.ctx, sandbox.Running(pod), metav1.UpdateOptions{FieldManager: "kubelet"})
	}
	if err != nil {
		return nil, err
	}
	return pod, pods.Delete(b.ctx, pod.Name, metav1.DeleteOptions{})
}
