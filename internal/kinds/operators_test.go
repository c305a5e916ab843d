package kinds

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/yaml"
	resourcehelper "k8s.io/component-helpers/resource"
)

const (
	rabbitmq      = "rabbitmq.com/v1beta1 RabbitmqCluster"
	elasticsearch = "elasticsearch.k8s.elastic.co/v1 Elasticsearch"
	alertmanager  = "monitoring.coreos.com/v1 Alertmanager"
	kafka         = "kafka.strimzi.io/v1beta2 Kafka"
	nodePool      = "kafka.strimzi.io/v1 KafkaNodePool"
	leaderWorker  = "leaderworkerset.x-k8s.io/v1 LeaderWorkerSet"
	jobSet        = "jobset.x-k8s.io/v1alpha2 JobSet"
	scaledJob     = "keda.sh/v1alpha1 ScaledJob"
	machine       = "kubevirt.io/v1 VirtualMachine"
	spark         = "sparkoperator.k8s.io/v1beta2 SparkApplication"
)

func withSpec(t *testing.T, kind, spec string) *Object {
	t.Helper()
	return inspect(t, kind, "{metadata: {name: shop, generation: 2, labels: {strimzi.io/cluster: bus}}, spec: {"+spec+"}}")
}

func parsed(t *testing.T, text string) any {
	t.Helper()
	var holder map[string]any
	if err := yaml.Unmarshal([]byte("{value: "+text+"}"), &holder); err != nil {
		t.Fatal(err)
	}
	return holder["value"]
}

func TestOperatorsPodsAreCountedAndSelected(t *testing.T) {
	const es, lws = "elasticsearch.k8s.elastic.co/", "leaderworkerset.sigs.k8s.io/"
	for _, c := range []struct{ kind, spec, want string }{
		{rabbitmq, "replicas: 3", "statefulSet×3 app.kubernetes.io/name=shop"},
		{rabbitmq, "replicas: 3, override: {statefulSet: {spec: {replicas: 5}}}", "statefulSet×5 app.kubernetes.io/name=shop"},
		{elasticsearch, "nodeSets: [{name: hot, count: 3}, {name: idle}]",
			"hot×3 " + es + "cluster-name=shop," + es + "statefulset-name=shop-es-hot; idle×0 " + es + "cluster-name=shop," + es + "statefulset-name=shop-es-idle"},
		{alertmanager, "replicas: 2, containers: [{name: proxy}]", "default×2 alertmanager=shop,app.kubernetes.io/name=alertmanager"},
		{kafka, "kafka: {replicas: 3}, zookeeper: {replicas: 5}, cruiseControl: {}",
			"kafka×3 strimzi.io/cluster=shop,strimzi.io/name=shop-kafka; zookeeper×5 strimzi.io/cluster=shop,strimzi.io/name=shop-zookeeper; " +
				"cruiseControl×1 strimzi.io/cluster=shop,strimzi.io/name=shop-cruise-control"},
		{nodePool, "replicas: 4", "default×4 strimzi.io/cluster=bus,strimzi.io/pool-name=shop"},
		{leaderWorker, "replicas: 2, leaderWorkerTemplate: {size: 4, workerTemplate: POD}", "workerTemplate×8 " + lws + "name=shop"},
		{leaderWorker, "replicas: 2, leaderWorkerTemplate: {size: 4, leaderTemplate: POD, workerTemplate: POD}",
			"leaderTemplate×2 " + lws + "name=shop," + lws + "worker-index=0; workerTemplate×6 " + lws + "name=shop," + lws + "worker-index notin (0)"},
		{jobSet, "replicatedJobs: [{name: train, replicas: 2, template: {spec: {parallelism: 3, template: POD}}}]",
			"train×6 jobset.sigs.k8s.io/jobset-name=shop,jobset.sigs.k8s.io/replicatedjob-name=train"},
		{scaledJob, "jobTargetRef: {parallelism: 2, template: POD}", "jobTargetRef×2 scaledjob.keda.sh/name=shop"},
		{machine, "template: {spec: {}}", "default×1 kubevirt.io=virt-launcher,vm.kubevirt.io/name=shop"},
		{machine, "template: {spec: {hostname: till}}", "default×1 kubevirt.io=virt-launcher,vm.kubevirt.io/name=till"},
		{spark, "driver: {}, executor: {instances: 4}",
			"driver×1 spark-role=driver,sparkoperator.k8s.io/app-name=shop; executor×4 spark-role=executor,sparkoperator.k8s.io/app-name=shop"},
		{spark, "executor: {}, dynamicAllocation: {minExecutors: 2}", "executor×2 spark-role=executor,sparkoperator.k8s.io/app-name=shop"},
	} {
		object := withSpec(t, c.kind, c.spec)
		var got []string
		total := 0
		for _, template := range object.Templates {
			selector, err := metav1.LabelSelectorAsSelector(template.Selector())
			if err != nil || !selector.Matches(labels.Set(template.Labels())) {
				t.Errorf("%s: %v does not select %v: %v", c.kind, selector, template.Labels(), err)
			}
			total += template.Replicas()
			got = append(got, fmt.Sprintf("%s×%d %s", template.Name, template.Replicas(), selector))
		}
		if diff := cmp.Diff(c.want, strings.Join(got, "; ")); diff != "" || total != object.Replicas() {
			t.Errorf("%s has %d pods in all: %s", c.kind, object.Replicas(), diff)
		}
	}
}

func TestOperatorsPodsAskForWhatTheOperatorRequests(t *testing.T) {
	for _, c := range []struct{ kind, spec, want string }{
		{rabbitmq, "resources: {requests: {cpu: 1, memory: 2Gi}}", "1 2Gi"},
		{elasticsearch, "nodeSets: [{name: hot}]", "0 2Gi"},
		{elasticsearch, "nodeSets: [{name: hot, podTemplate: {spec: {containers: [{name: beat, resources: {requests: {cpu: 1}}}, {name: elasticsearch, resources: {requests: {cpu: 2}}}]}}}]", "3 0"},
		{alertmanager, "containers: [{name: proxy, resources: {requests: {cpu: 1}}}]", "1 200Mi"},
		{nodePool, "resources: {requests: {memory: 8Gi}}", "0 8Gi"},
		{machine, "template: {spec: {domain: {cpu: {cores: 2, sockets: 2}, memory: {guest: 4Gi}}}}", "400m 4Gi"},
		{machine, "template: {spec: {domain: {memory: {guest: 4Gi}, resources: {requests: {cpu: 1, memory: 2Gi}}}}}", "1 2Gi"},
		{spark, "driver: {}", "1 1408Mi"},
		{spark, "driver: {cores: 2, memory: 512m, memoryOverhead: 1g}", "2 1536Mi"},
		{spark, "type: Python, executor: {cores: 2, coreRequest: 500m, memory: 10G}", "500m 14Gi"},
	} {
		pod, err := withSpec(t, c.kind, c.spec).Templates[0].Pod()
		if err != nil {
			t.Fatal(err)
		}
		requests := resourcehelper.PodRequests(&corev1.Pod{Spec: pod.Spec}, resourcehelper.PodResourcesOptions{})
		if got := fmt.Sprint(requests.Cpu(), " ", requests.Memory()); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestAMachinesDisksAreItsPodsClaims(t *testing.T) {
	pod, err := withSpec(t, machine, "template: {spec: {volumes: [{name: a, dataVolume: {name: boot}}, {name: b, ephemeral: {}}, {name: c, persistentVolumeClaim: {claimName: data}}]}}").Templates[0].Pod()
	if err != nil {
		t.Fatal(err)
	}
	got, _ := json.Marshal(pod.Spec.Volumes)
	if diff := cmp.Diff(`[{"name":"a","persistentVolumeClaim":{"claimName":"boot"}},{"name":"c","persistentVolumeClaim":{"claimName":"data"}}]`, string(got)); diff != "" {
		t.Error(diff)
	}
}

func TestOperatorsReplacePodsAtTheirOwnPace(t *testing.T) {
	const groups = "replicas: 4, leaderWorkerTemplate: {size: 3, workerTemplate: POD}"
	for _, c := range []struct{ kind, spec, want string }{
		{rabbitmq, "replicas: 3", "rolling true {0 1 0}"},
		{rabbitmq, "replicas: 3, override: {statefulSet: {spec: {updateStrategy: {type: OnDelete}}}}", "onDelete false {0 1 0}"},
		{rabbitmq, "replicas: 3, override: {statefulSet: {spec: {updateStrategy: {rollingUpdate: {partition: 3}}}}}", "rolling false {0 1 3}"},
		{elasticsearch, "nodeSets: [{name: hot, count: 5}], updateStrategy: {changeBudget: {maxUnavailable: 2}}", "rolling true {0 2 0}"},
		{elasticsearch, "nodeSets: [{name: hot, count: 5}], updateStrategy: {changeBudget: {maxUnavailable: -1}}", "rolling true {0 5 0}"},
		{alertmanager, "replicas: 3", "rolling true {0 1 0}"},
		{alertmanager, "paused: true", "paused false {0 1 0}"},
		{leaderWorker, groups, "rolling true {0 3 0}"},
		{leaderWorker, groups + ", rolloutStrategy: {rollingUpdateConfiguration: {maxSurge: 30%, maxUnavailable: 30%, partition: 4}}", "rolling false {6 3 12}"},
		{leaderWorker, "replicas: 2, leaderWorkerTemplate: {leaderTemplate: POD, workerTemplate: POD}", "rolling true {0 0 0}"},
		{scaledJob, "jobTargetRef: {template: POD}", "recreate true {0 1 0}"},
		{scaledJob, "jobTargetRef: {template: POD}, rollout: {strategy: gradual}", "never false {0 1 0}"},
		{scaledJob, "jobTargetRef: {template: POD}, rollout: {strategy: gradual}, rolloutStrategy: default", "recreate true {0 1 0}"},
		{machine, "template: {spec: {}}", "never false {0 1 0}"},
		{spark, "driver: {}, executor: {instances: 2}", "recreate true {0 3 0}"},
	} {
		object := withSpec(t, c.kind, c.spec)
		last := object.Templates[len(object.Templates)-1]
		slot, _ := object.Slot(last.Name, Tolerations)
		if got := fmt.Sprint(object.Style(), " ", object.Restarts(slot), " ", last.Budget()); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestOperatorsProgressIsNeverDoneBeforeTheRolloutIs(t *testing.T) {
	const (
		nodes  = "nodeSets: [{name: a, count: 2}, {name: b, count: 1}]"
		groups = "replicas: 2, leaderWorkerTemplate: {size: 3, workerTemplate: POD}"
		counts = "replicas: 2, updatedReplicas: 2, readyReplicas: 2, availableReplicas: 2"
	)
	for _, c := range []struct{ kind, spec, status, want string }{
		{elasticsearch, nodes, "observedGeneration: 2, availableNodes: 3, phase: Ready", "done: 3 updated, 0 missing"},
		{elasticsearch, nodes, "observedGeneration: 1, availableNodes: 3, phase: Ready", "waiting: 3 updated, 0 missing"},
		{elasticsearch, nodes, "observedGeneration: 2, availableNodes: 3, phase: ApplyingChanges", "waiting: 3 updated, 0 missing"},
		{elasticsearch, nodes, "observedGeneration: 2, availableNodes: 2, inProgressOperations: {upgrade: {nodes: [{}, {}]}}", "waiting: 1 updated, 1 missing"},
		{elasticsearch, nodes, "availableNodes: 3, phase: Ready", "unreported: 0 updated, 0 missing"},
		{alertmanager, "replicas: 2", counts + ", conditions: [{type: Available}, {type: Reconciled, status: 'True', observedGeneration: 2}]", "done: 2 updated, 0 missing"},
		{alertmanager, "replicas: 2", counts + ", conditions: [{type: Reconciled, status: 'True', observedGeneration: 1}]", "waiting: 2 updated, 0 missing"},
		{alertmanager, "replicas: 2", counts + ", conditions: [{type: Reconciled, status: 'False', observedGeneration: 2}]", "waiting: 2 updated, 0 missing"},
		{"monitoring.coreos.com/v1 Prometheus", "replicas: 2", counts + ", conditions: [{type: Reconciled, status: 'True', observedGeneration: 1}]", "waiting: 2 updated, 0 missing"},
		{leaderWorker, groups, counts + ", observedGeneration: 2", "done: 6 updated, 0 missing"},
		{leaderWorker, groups, "observedGeneration: 2, replicas: 2, updatedReplicas: 1, readyReplicas: 1", "waiting: 3 updated, 3 missing"},
		{leaderWorker, groups, counts, "unreported: 0 updated, 0 missing"},
		{nodePool, "replicas: 3", "observedGeneration: 2, replicas: 3", "unreported: 0 updated, 0 missing"},
		{rabbitmq, "replicas: 3", "observedGeneration: 2", "unreported: 0 updated, 0 missing"},
		{machine, "template: {spec: {}}", "observedGeneration: 1", "unreported: 0 updated, 0 missing"},
	} {
		p := inspect(t, c.kind, "{metadata: {generation: 2}, spec: {"+c.spec+"}, status: {"+c.status+"}}").Progress()
		state := map[[2]bool]string{{true, true}: "done", {true, false}: "waiting", {false, false}: "unreported"}[[2]bool{p.Reported, p.Done}]
		if got := fmt.Sprintf("%s: %d updated, %d missing", state, p.Updated, p.Missing); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestAValueIsWrittenWhereItTakesEffect(t *testing.T) {
	override := func(fields string) string {
		return "override: {statefulSet: {spec: {template: {spec: {containers: [], " + fields + "}}}}}"
	}
	for _, c := range []struct {
		name, kind, spec string
		field            Field
		value, want      string
	}{
		{"the spec's own field first", rabbitmq, override("nodeName: a"), Tolerations, "[b]", "tolerations: [b], " + override("nodeName: a")},
		{"the override once it is used", rabbitmq, "tolerations: [a], " + override("tolerations: [b]"), Tolerations, "[b, c]", "tolerations: [a], " + override("tolerations: [b, c]")},
		{"what was hidden does not come back", rabbitmq, "tolerations: [a], " + override("tolerations: [b]"), Tolerations, "null", ""},
		{"an override needs containers", rabbitmq, "", NodeSelector, "{a: b}", override("nodeSelector: {a: b}")},
		{"each part of an affinity in its place", rabbitmq, "affinity: {podAffinity: {hard: [a]}}, " + override("affinity: {podAffinity: {soft: [b]}}"),
			PodAffinity, "{hard: [c], soft: [d]}", "affinity: {podAffinity: {hard: [c]}}, " + override("affinity: {podAffinity: {soft: [d]}}")},
		{"no rule is not the default rule", elasticsearch, "nodeSets: [{name: a}]", PodAntiAffinity, "null", "nodeSets: [{name: a, podTemplate: {spec: {containers: [], affinity: {}}}}]"},
		{"a row stays in its list", spark, "driver: {tolerations: [c], template: {spec: {tolerations: [a, b]}}}", Tolerations, "[a, x, c, d]", "driver: {tolerations: [c, d], template: {spec: {tolerations: [a, x]}}}"},
		{"the role without a template", spark, "driver: {}", NodeSelector, "{a: b}", "driver: {nodeSelector: {a: b}}"},
		{"the template needs no webhook", spark, "driver: {template: {spec: {}}}", NodeSelector, "{a: b}", "driver: {template: {spec: {nodeSelector: {a: b}}}}"},
		{"an emptied affinity goes on hiding", spark, "driver: {affinity: {podAffinity: {a: b}}, template: {spec: {affinity: {nodeAffinity: {c: d}}}}}",
			PodAffinity, "null", "driver: {affinity: {}, template: {spec: {affinity: {nodeAffinity: {c: d}}}}}"},
	} {
		t.Run(c.name, func(t *testing.T) {
			object := withSpec(t, c.kind, c.spec)
			object.Set(object.Templates[0].Name, c.field, parsed(t, c.value))
			why, _ := object.Unmet()
			if diff := cmp.Diff(parsed(t, "{"+c.want+"}"), object.Content["spec"]); diff != "" || !why.IsZero() {
				t.Error(why, diff)
			}
		})
	}
}

func TestANodePoolInheritsFromItsKafka(t *testing.T) {
	for _, c := range []struct{ name, pool, parent, tolerations, locked, unreadable string }{
		{"its own template", "template: {pod: {}}", "{spec: {kafka: {template: {pod: {tolerations: [a]}}}}}", "<nil>", "", ""},
		{"the Kafka's", "template: {kafkaContainer: {}}", "{spec: {kafka: {template: {pod: {tolerations: [a]}}}}}", "[a]", "spec.template.pod first", ""},
		{"older operators drop all of the Kafka's", "", "{spec: {kafka: {template: {kafkaContainer: {env: []}}}}}", "<nil>", "spec.template first", ""},
		{"nothing to inherit", "", "{spec: {kafka: {}}}", "<nil>", "", ""},
		{"no Kafka", "", "{}", "<nil>", "", ""},
		{"a Kafka out of sight", "", "null", "<nil>", "from Kafka bus", "you may not read"},
		{"which then does not matter", "template: {pod: {tolerations: [b]}}", "null", "[b]", "", ""},
	} {
		parent, _ := parsed(t, c.parent).(map[string]any)
		pool := withSpec(t, nodePool, c.pool).WithParent(parent)
		says := func(text fmt.Stringer, words string) bool {
			return (text.String() == "") == (words == "") && strings.Contains(text.String(), words)
		}
		if got := fmt.Sprint(pool.Value(DefaultTemplate, Tolerations)); got != c.tolerations || !says(pool.Locked(Tolerations), c.locked) || !says(pool.Unreadable(), c.unreadable) {
			t.Errorf("%s: got %s, %q, %q", c.name, got, pool.Locked(Tolerations), pool.Unreadable())
		}
	}
}

func TestRowsWithLayersAreChecked(t *testing.T) {
	for want, spec := range map[string]TemplateSpec{
		`templates.merge.tolerations is "byKey"`: {Path: "spec", Merge: map[Field]Merge{Tolerations: ByKey}},
		`templates.fields is "taints"`:           {Path: "spec", Over: []Layer{{Fields: []Field{Taints}}}},
		"needs a msg":                            {Path: "spec", Over: []Layer{{Shared: true}}},
		"needs a podSpec":                        {Path: "spec", NeedsContainers: true},
	} {
		if _, err := Load(Kind{Kind: "Widget", Templates: []TemplateSpec{spec}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %s, got %v", want, err)
		}
	}
}
