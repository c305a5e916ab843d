// Package operators stands in for operators that cannot run in the sandbox. For each it has a small CRD, a function that
// makes the pods' scheduling fields from an object as the operator does, and a generator of objects.
// It shares no code with the catalogue of kinds.
package operators

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
)

// An Operator is the stand-in for one kind.
type Operator struct {
	APIVersion, Kind string
	schema           string
	// pods panics on an object that the operator would refuse.
	pods func(o Object) Pods
	draw func(d dice) fields
}

// An Object is a custom resource, with the Kafka that it belongs to if it is a node pool.
type Object struct{ Content, Parent map[string]any }

// Pods are the pod specs that an operator makes, by Berth's name for their template.
type Pods map[string]corev1.PodSpec

type fields = map[string]any

// All lists the stand-ins.
var All = []Operator{
	{"rabbitmq.com/v1beta1", "RabbitmqCluster", object("replicas: COUNT, resources: ANY, tolerations: ROWS, affinity: ANY, override: " +
		object("statefulSet: "+object("spec: "+object("replicas: COUNT, updateStrategy: ANY, template: "+podTemplate)))), rabbitmqPods, drawRabbitmq},
	{"elasticsearch.k8s.elastic.co/v1", "Elasticsearch", object("version: WORD, updateStrategy: ANY, nodeSets: {type: array, items: " +
		object("name: WORD, count: COUNT, podTemplate: ANY") + "}"), elasticsearchPods, drawElasticsearch},
	{"monitoring.coreos.com/v1", "Alertmanager", object("replicas: COUNT, resources: ANY, containers: ROWS, updateStrategy: ANY, nodeSelector: LABELS, " + flatFields),
		podsAt("default", "spec"), drawAlertmanager},
	{"kafka.strimzi.io/v1", "Kafka", object("kafka: " + object(strimziPart) + ", entityOperator: " + object(strimziPart)), kafkaPods, drawKafka},
	{"kafka.strimzi.io/v1", "KafkaNodePool", object(strimziPart), nodePoolPods, drawStrimziPart},
	{"leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", object("replicas: COUNT, rolloutStrategy: ANY, leaderWorkerTemplate: " +
		object("size: COUNT, leaderTemplate: "+podTemplate+", workerTemplate: "+podTemplate)), leaderWorkerPods, drawLeaderWorker},
	{"jobset.x-k8s.io/v1alpha2", "JobSet", jobSetSchema, jobSetPods, drawJobSet},
	{"keda.sh/v1alpha1", "ScaledJob", object("rollout: ANY, jobTargetRef: " + object("parallelism: COUNT, template: "+podTemplate)),
		podsAt("jobTargetRef", "spec.jobTargetRef.template.spec"), drawScaledJob},
	{"kubevirt.io/v1", "VirtualMachine", object("template: " + object("metadata: ANY, spec: "+object("domain: ANY, volumes: ROWS, nodeSelector: LABELS, "+flatFields))),
		podsAt("default", "spec.template.spec"), drawVirtualMachine},
	{"sparkoperator.k8s.io/v1beta2", "SparkApplication", sparkSchema, sparkPods, drawSpark},
}

// GroupVersionKind names the operator's kind.
func (o Operator) GroupVersionKind() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(o.APIVersion, o.Kind)
}

// Pods gives the scheduling fields of the pods that the operator makes for an object.
func (o Operator) Pods(object Object) Pods {
	pods := Pods{}
	for name, pod := range o.pods(object) {
		pods[name] = corev1.PodSpec{
			Tolerations: pod.Tolerations, NodeSelector: pod.NodeSelector, Affinity: pod.Affinity, TopologySpreadConstraints: pod.TopologySpreadConstraints,
			PriorityClassName: pod.PriorityClassName, SchedulerName: pod.SchedulerName,
		}
	}
	return pods
}

func at(node any, dotted string) any {
	parent, _ := node.(fields)
	value, _, _ := unstructured.NestedFieldNoCopy(parent, strings.Split(dotted, ".")...)
	return value
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// as reads a value into Go types, as the operators do.
func as[T any](value any) (typed T) {
	if err := json.Unmarshal(must(json.Marshal(value)), &typed); err != nil {
		panic(err)
	}
	return typed
}

func podAt(node any, dotted string) corev1.PodSpec { return as[corev1.PodSpec](at(node, dotted)) }

func podsAt(template, dotted string) func(Object) Pods {
	return func(o Object) Pods { return Pods{template: podAt(o.Content, dotted)} }
}

func selecting(key string, o Object) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{key: as[string](at(o.Content, "metadata.name"))}}
}

func rabbitmqPods(o Object) Pods {
	spec := podAt(o.Content, "spec")
	pod := corev1.PodSpec{Affinity: spec.Affinity, Tolerations: spec.Tolerations}
	if as[map[string]string](at(o.Content, "metadata.annotations"))[noDefaultSpread] != "true" {
		pod.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{
			MaxSkew: 1, TopologyKey: corev1.LabelTopologyZone, WhenUnsatisfiable: corev1.ScheduleAnyway, LabelSelector: selecting("app.kubernetes.io/name", o),
		}}
	}
	override := podAt(o.Content, "spec.override.statefulSet.spec.template.spec")
	merged := must(strategicpatch.StrategicMergePatch(must(json.Marshal(pod)), must(json.Marshal(override)), pod))
	return Pods{"statefulSet": as[corev1.PodSpec](json.RawMessage(merged))}
}

const noDefaultSpread = "rabbitmq.com/disable-default-topology-spread-constraints"

func elasticsearchPods(o Object) Pods {
	pods := Pods{}
	for _, set := range as[[]fields](at(o.Content, "spec.nodeSets")) {
		pod := podAt(set, "podTemplate.spec")
		if pod.Affinity == nil {
			term := corev1.PodAffinityTerm{TopologyKey: corev1.LabelHostname, LabelSelector: selecting("elasticsearch.k8s.elastic.co/cluster-name", o)}
			pod.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
				PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{{Weight: 100, PodAffinityTerm: term}},
			}}
		}
		pods[as[string](set["name"])] = pod
	}
	return pods
}

func kafkaPods(o Object) Pods {
	pods := Pods{}
	for name, part := range as[fields](o.Content["spec"]) {
		pods[name] = podAt(part, "template.pod")
	}
	return pods
}

func nodePoolPods(o Object) Pods {
	if at(o.Content, "spec.template.pod") == nil {
		return Pods{"default": podAt(o.Parent, "spec.kafka.template.pod")}
	}
	return Pods{"default": podAt(o.Content, "spec.template.pod")}
}

func leaderWorkerPods(o Object) Pods {
	pods := Pods{}
	for _, name := range []string{"leaderTemplate", "workerTemplate"} {
		if template := at(o.Content, "spec.leaderWorkerTemplate."+name); template != nil {
			pods[name] = podAt(template, "spec")
		}
	}
	return pods
}

func jobSetPods(o Object) Pods {
	pods := Pods{}
	for _, job := range as[[]fields](at(o.Content, "spec.replicatedJobs")) {
		pods[as[string](job["name"])] = podAt(job, "template.spec.template.spec")
	}
	return pods
}

func sparkPods(o Object) Pods {
	pods := Pods{}
	conf, common := as[map[string]string](at(o.Content, "spec.sparkConf")), podAt(o.Content, "spec").NodeSelector
	for _, name := range []string{"driver", "executor"} {
		pod, role := podAt(o.Content, "spec."+name+".template.spec"), podAt(o.Content, "spec."+name)
		if common != nil && role.NodeSelector != nil {
			panic(errors.New("the operator refuses a node selector for both the application and a role"))
		}
		selector := map[string]string{}
		fromConf := func(prefix string) {
			for key, value := range conf {
				if label, found := strings.CutPrefix(key, prefix); found {
					selector[label] = value
				}
			}
		}
		maps.Copy(selector, pod.NodeSelector)
		fromConf("spark.kubernetes.node.selector.")
		maps.Copy(selector, common)
		fromConf("spark.kubernetes." + name + ".node.selector.")
		maps.Copy(selector, role.NodeSelector)
		pod.NodeSelector, pod.Tolerations = selector, append(pod.Tolerations, role.Tolerations...)
		pod.Affinity = cmp.Or(role.Affinity, pod.Affinity)
		pod.PriorityClassName = cmp.Or(role.PriorityClassName, pod.PriorityClassName)
		pod.SchedulerName = cmp.Or(as[string](at(o.Content, "spec.batchScheduler")), role.SchedulerName, conf["spark.kubernetes.scheduler.name"], pod.SchedulerName)
		pods[name] = pod
	}
	return pods
}
