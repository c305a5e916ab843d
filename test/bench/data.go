package main

import (
	"encoding/json"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"berth/test/sandbox"
)

const perNamespace = 100

var (
	products = []string{"billing", "cart", "catalog", "checkout", "ledger", "mail", "media", "orders", "search", "users"}
	roles    = []string{"api", "cache", "gateway", "indexer", "web", "worker"}
	pools    = []string{"general", "spot", "highmem", "gpu"}
)

func (b *bench) oneOf(choices []string) string { return choices[b.random.IntN(len(choices))] }

// deployments makes up n Deployments such as kubectl apply leaves, a hundred to a namespace. A tenth each have
// a node selector, anti-affinity and a hard spread.
func (b *bench) deployments(n int) []*appsv1.Deployment {
	all := make([]*appsv1.Deployment, n)
	for i := range all {
		product := b.oneOf(products)
		name := fmt.Sprintf("%s-%s-%d", product, b.oneOf(roles), i)
		own := map[string]string{"app": name}
		d := &appsv1.Deployment{
			ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: fmt.Sprint("team-", i/perNamespace), Labels: map[string]string{"app": name, "product": product}},
			Spec: appsv1.DeploymentSpec{
				Replicas: new(1 + b.random.Int32N(8)),
				Selector: &metav1.LabelSelector{MatchLabels: own},
				Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: own}, Spec: b.podSpec(i, name, own)},
			},
		}
		applied, _ := json.Marshal(d) // API types always encode
		d.Annotations = map[string]string{corev1.LastAppliedConfigAnnotation: string(applied)}
		all[i] = d
	}
	return all
}

func (b *bench) podSpec(i int, name string, own map[string]string) corev1.PodSpec {
	main := corev1.Container{
		Name: "main", Image: fmt.Sprintf("example.com/%s:1.%d", name, b.random.IntN(50)),
		Ports: []corev1.ContainerPort{{Name: "http", ContainerPort: 8080}},
		Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{
			corev1.ResourceCPU: resource.MustParse("100m"), corev1.ResourceMemory: resource.MustParse("128Mi"),
		}},
		ReadinessProbe: &corev1.Probe{ProbeHandler: corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: "/ready", Port: intstr.FromString("http")}}},
	}
	for setting := range 3 {
		main.Env = append(main.Env, corev1.EnvVar{Name: fmt.Sprint("SETTING_", setting), Value: b.oneOf(products)})
	}
	spec, pool := corev1.PodSpec{Containers: []corev1.Container{main}}, b.oneOf(pools)
	switch selector := (&metav1.LabelSelector{MatchLabels: own}); i % 10 {
	case 0:
		spec.NodeSelector = map[string]string{"pool": pool}
	case 1:
		spec.Affinity = separateNodes(selector)
	case 2:
		spec.TopologySpreadConstraints = evenZones(selector)
	}
	spec.Tolerations = []corev1.Toleration{{Key: "pool", Value: pool, Effect: corev1.TaintEffectNoSchedule}}
	return spec
}

func separateNodes(pods *metav1.LabelSelector) *corev1.Affinity {
	return &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{TopologyKey: corev1.LabelHostname, LabelSelector: pods}},
	}}
}

func evenZones(pods *metav1.LabelSelector) []corev1.TopologySpreadConstraint {
	return []corev1.TopologySpreadConstraint{{TopologyKey: corev1.LabelTopologyZone, MaxSkew: 1, WhenUnsatisfiable: corev1.DoNotSchedule, LabelSelector: pods}}
}

// create stores Deployments, and their namespaces.
func (b *bench) create(c *sandbox.Cluster, deployments []*appsv1.Deployment) error {
	made := map[string]bool{}
	for _, d := range deployments {
		if made[d.Namespace] {
			continue
		}
		made[d.Namespace] = true
		_, err := c.Client.CoreV1().Namespaces().Create(b.ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: d.Namespace}}, metav1.CreateOptions{})
		if err != nil && !apierrors.IsAlreadyExists(err) {
			return err
		}
	}
	return b.inParallel(len(deployments), 16, func(i int) error {
		_, err := c.Client.AppsV1().Deployments(deployments[i].Namespace).Create(b.ctx, deployments[i], metav1.CreateOptions{})
		return err
	})
}

// stocked starts a bare cluster that holds the Deployments.
func (b *bench) stocked(deployments []*appsv1.Deployment) (*sandbox.Cluster, error) {
	c, err := b.cluster(sandbox.Options{})
	if err != nil {
		return nil, err
	}
	return c, b.create(c, deployments)
}

// served is stocked with Berth on top.
func (b *bench) served(deployments []*appsv1.Deployment) (*sandbox.Cluster, *server, error) {
	c, err := b.stocked(deployments)
	if err != nil {
		return nil, nil, err
	}
	berth, err := b.serve(c.Kubeconfig)
	return c, berth, err
}

// apiPath is the API server's path of a Deployment.
func apiPath(d *appsv1.Deployment) string {
	return fmt.Sprintf("/apis/apps/v1/namespaces/%s/deployments/%s", d.Namespace, d.Name)
}
