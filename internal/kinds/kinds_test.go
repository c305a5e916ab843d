package kinds

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"
)

const pod = "{metadata: {labels: {app: shop}}, spec: {containers: [{name: main, image: shop}]}}"

// inspect reads an object given as "group/version Kind" and flow YAML, in which POD is a pod template.
func inspect(t *testing.T, kind, content string, overrides ...Kind) *Object {
	t.Helper()
	catalogue, err := Load(overrides...)
	if err != nil {
		t.Fatal(err)
	}
	var fields map[string]any
	if err := yaml.Unmarshal([]byte(strings.ReplaceAll(content, "POD", pod)), &fields); err != nil {
		t.Fatal(err)
	}
	apiVersion, name, _ := strings.Cut(kind, " ")
	return catalogue.Inspect(schema.FromAPIVersionAndKind(apiVersion, name), fields)
}

func TestTemplatesAndTheirTolerationsAreFound(t *testing.T) {
	for _, c := range []struct{ kind, content, want string }{
		{"apps/v1 Deployment", "{spec: {replicas: 3, template: POD}}", "default×3 spec.template.spec.tolerations"},
		{"batch/v1 CronJob", "{spec: {jobTemplate: {spec: {template: POD}}}}", "default×1 spec.jobTemplate.spec.template.spec.tolerations"},
		{"v1 Pod", "POD", "default×1 spec.tolerations"},
		{"v1 PodTemplate", "{template: POD}", "default×1 template.spec.tolerations"},
		{"apps.tkestack.io/v1 TApp", `{spec: {replicas: 5, template: POD, templatePool: {big: POD, idle: POD}, templates: {"0": big, "1": big, "9": idle}, statuses: {"1": Killed}}}`,
			"default×3 spec.template.spec.tolerations; big×1 spec.templatePool.big.spec.tolerations; idle×0 spec.templatePool.idle.spec.tolerations"},
		{"ray.io/v1 RayCluster", "{spec: {headGroupSpec: {template: POD}, workerGroupSpecs: [{groupName: gpu, replicas: 4, template: POD}]}}",
			"head×1 spec.headGroupSpec.template.spec.tolerations; gpu×4 spec.workerGroupSpecs[0].template.spec.tolerations"},
		{"batch.volcano.sh/v1alpha1 Job", "{spec: {tasks: [{name: ps, replicas: 2, template: POD}]}}", "ps×2 spec.tasks[0].template.spec.tolerations"},
		{"monitoring.coreos.com/v1 Prometheus", "{spec: {replicas: 2}}", "default×2 spec.tolerations"},
		{"postgresql.cnpg.io/v1 Cluster", "{spec: {instances: 3}}", "default×3 spec.affinity.tolerations"},
		{"serving.knative.dev/v1 Service", "{spec: {template: POD}}", "default×1 spec.template.spec.tolerations"},
		{"argoproj.io/v1alpha1 Rollout", "{spec: {workloadRef: {kind: Deployment, name: shop}}}", ""},
		{"v1 Service", "{spec: {ports: []}}", ""},
		{"example.com/v1 Widget", "{spec: {web: {replicas: 2, podTemplate: POD}, shards: [{template: POD}, {name: web, template: POD}]}, status: {last: POD}}",
			"shards-0×1 spec.shards[0].template.spec.tolerations; web×1 spec.shards[1].template.spec.tolerations; spec.web.podTemplate.spec×2 spec.web.podTemplate.spec.tolerations"},
	} {
		t.Run(c.kind, func(t *testing.T) {
			object := inspect(t, c.kind, c.content)
			var got []string
			for _, template := range object.Templates {
				slot, _ := object.Slot(template.Name, Tolerations)
				got = append(got, fmt.Sprintf("%s×%d %s", template.Name, template.Replicas(), slot.Path))
			}
			if diff := cmp.Diff(c.want, strings.Join(got, "; ")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestBudgetsRoundAsEachControllerDoes(t *testing.T) {
	for _, c := range []struct {
		name, kind, spec string
		want             Budget
	}{
		{"surge up, unavailable down", "apps/v1 Deployment", "replicas: 10, strategy: {}", Budget{3, 2, 0}},
		{"40% of 2 lets none stop", "apps/v1 Deployment", "replicas: 2, strategy: {rollingUpdate: {maxUnavailable: 40%}}", Budget{1, 0, 0}},
		{"both rounding to 0 gives 1", "apps/v1 Deployment", "replicas: 3, strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 10%}}", Budget{0, 1, 0}},
		{"Recreate stops all", "apps/v1 Deployment", "replicas: 4, strategy: {type: Recreate}", Budget{0, 4, 0}},
		{"up, of the nodes", "apps/v1 DaemonSet", "updateStrategy: {rollingUpdate: {maxUnavailable: 10%}}}, status: {desiredNumberScheduled: 11", Budget{0, 2, 0}},
		{"down but at least 1", "apps/v1 StatefulSet", "replicas: 5, updateStrategy: {rollingUpdate: {maxUnavailable: 10%, partition: 2}}", Budget{0, 1, 2}},
		{"up without surge", "apps.kruise.io/v1alpha1 CloneSet", "replicas: 7", Budget{0, 2, 0}},
		{"down with surge", "apps.kruise.io/v1alpha1 CloneSet", "replicas: 7, updateStrategy: {maxSurge: 1}", Budget{1, 1, 0}},
		{"a partition leaves one to update", "apps.kruise.io/v1beta1 CloneSet", "replicas: 3, updateStrategy: {rollingUpdate: {partition: 99%}}", Budget{0, 1, 2}},
		{"partition down", "apps.kruise.io/v1alpha1 DaemonSet", "updateStrategy: {rollingUpdate: {partition: 50%}}}, status: {desiredNumberScheduled: 5", Budget{0, 1, 2}},
		{"canary", "argoproj.io/v1alpha1 Rollout", "replicas: 5, strategy: {canary: {}}", Budget{2, 1, 0}},
		{"blue-green doubles", "argoproj.io/v1alpha1 Rollout", "replicas: 5, strategy: {blueGreen: {}}", Budget{5, 0, 0}},
		{"default 1", "apps.tkestack.io/v1 TApp", "replicas: 10", Budget{0, 1, 0}},
		{"up, less the killed", "apps.tkestack.io/v1 TApp", `replicas: 10, statuses: {"0": Killed, "1": Killed}, updateStrategy: {maxUnavailable: 26%}`, Budget{0, 3, 0}},
		{"another template is forced", "apps.tkestack.io/v1 TApp", "replicas: 10, updateStrategy: {template: other}", Budget{0, 10, 0}},
	} {
		t.Run(c.kind+": "+c.name, func(t *testing.T) {
			if got := inspect(t, c.kind, "{spec: {template: POD, "+c.spec+"}}").Templates[0].Budget(); got != c.want {
				t.Errorf("got %+v, want %+v", got, c.want)
			}
		})
	}
}

func TestCanaryPods(t *testing.T) {
	for _, c := range []struct {
		replicas, weight, want int
		canary                 string
	}{
		{10, 0, 0, ""}, {10, 100, 10, ""}, {10, 20, 2, ""}, {10, 1, 1, ""}, {10, 99, 10, ""}, {1, 50, 1, ""}, {0, 50, 0, ""},
		{10, 99, 9, "maxSurge: 0"}, {10, 15, 2, "maxSurge: 0"}, {1, 49, 0, "maxSurge: 0"}, {1, 50, 1, "maxSurge: 0"},
		{4, 30, 2, "trafficRouting: {}"}, {4, 300, 2, "trafficRouting: {maxTrafficWeight: 1000}"},
	} {
		object := inspect(t, "argoproj.io/v1alpha1 Rollout", fmt.Sprintf("{spec: {replicas: %d, template: POD, strategy: {canary: {%s}}}}", c.replicas, c.canary))
		if got := object.CanaryPods(c.weight); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestWhetherPodsRestart(t *testing.T) {
	for _, c := range []struct {
		kind, spec string
		field      Field
		want       bool
	}{
		{"apps/v1 Deployment", "template: POD, strategy: {}", Tolerations, true},
		{"apps/v1 Deployment", "template: POD, paused: true", Tolerations, false},
		{"apps/v1 StatefulSet", "template: POD, updateStrategy: {type: OnDelete}", Tolerations, false},
		{"apps/v1 StatefulSet", "template: POD, replicas: 2, updateStrategy: {rollingUpdate: {partition: 2}}", Tolerations, false},
		{"apps/v1 ReplicaSet", "template: POD", Tolerations, false},
		{"apps.tkestack.io/v1 TApp", "template: POD, replicas: 2, defaultTemplateName: big, templatePool: {big: POD}", Tolerations, false},
		{"ray.io/v1 RayCluster", "headGroupSpec: {template: POD}", Tolerations, false},
		{"ray.io/v1 RayCluster", "headGroupSpec: {template: POD}, upgradeStrategy: {type: Recreate}", Tolerations, true},
		{"postgresql.cnpg.io/v1 Cluster", "instances: 3", Tolerations, true},
		{"postgresql.cnpg.io/v1 Cluster", "instances: 3", PriorityClassName, false},
		{"example.com/v1 Widget", "template: POD", Tolerations, true},
	} {
		object := inspect(t, c.kind, "{spec: {"+c.spec+"}}")
		if slot, _ := object.Slot(object.Templates[0].Name, c.field); object.Restarts(slot) != c.want {
			t.Errorf("%+v: got %v", c, !c.want)
		}
	}
}

func TestLocksSayWhereToEditInstead(t *testing.T) {
	for _, c := range []struct {
		kind, content string
		field         Field
		want          string
	}{
		{"batch/v1 Job", "{spec: {template: POD}}", Tolerations, "edit its CronJob"},
		{"batch/v1 Job", "{spec: {suspend: true, template: POD}, status: {startTime: then}}", Tolerations, "edit its CronJob"},
		{"batch/v1 Job", "{spec: {suspend: true, template: POD}}", Tolerations, ""},
		{"batch/v1 Job", "{spec: {suspend: true, template: POD}}", PodAffinity, "suspended Job"},
		{"v1 Pod", "POD", NodeSelector, "edit the workload"},
		{"v1 Pod", "{spec: {schedulingGates: [{name: wait}]}}", NodeSelector, ""},
		{"argoproj.io/v1alpha1 Rollout", "{spec: {workloadRef: {kind: Deployment, name: shop}}}", Tolerations, "from Deployment shop"},
		{"apps.kruise.io/v1alpha1 CloneSet", "{spec: {template: POD, updateStrategy: {type: InPlaceOnly}}}", Tolerations, "InPlaceIfPossible"},
		{"batch.volcano.sh/v1alpha1 Job", "{spec: {}}", Tolerations, "submit it again"},
		{"batch.volcano.sh/v1alpha1 Job", "{spec: {}}", PriorityClassName, ""},
	} {
		if why := inspect(t, c.kind, c.content).Locked(c.field); why.IsZero() != (c.want == "") || !strings.Contains(why.String(), c.want) {
			t.Errorf("%+v: got %q", c, why)
		}
	}
}

func TestOwnSelector(t *testing.T) {
	for _, c := range []struct{ kind, spec, want string }{
		{"apps/v1 Deployment", "template: POD, selector: {matchExpressions: [{key: tier, operator: Exists}]}", "tier"},
		{"v1 ReplicationController", "template: POD, selector: {role: db}", "role=db"},
		{"apps.tkestack.io/v1 TApp", "template: POD", "app=shop"},
		{"postgresql.cnpg.io/v1 Cluster", "", "cnpg.io/cluster=db,cnpg.io/podRole=instance"},
		{"example.com/v1 Widget", "containers: []", "<none>"},
	} {
		object := inspect(t, c.kind, "{metadata: {name: db, labels: {own: label}}, spec: {"+c.spec+"}}")
		if got := metav1.FormatLabelSelector(object.Templates[0].Selector()); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestCloudNativePGPodsGetTheOperatorsAntiAffinity(t *testing.T) {
	object := inspect(t, "postgresql.cnpg.io/v1 Cluster",
		"{metadata: {name: db}, spec: {resources: {requests: {cpu: 2}}, affinity: {podAntiAffinityType: required, topologyKey: zone, tolerations: [{key: db}]}}}")
	pod, err := object.Templates[0].Pod()
	if err != nil {
		t.Fatal(err)
	}
	term := pod.Spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution[0]
	got := fmt.Sprint(pod.Spec.Tolerations[0].Key, " ", term.TopologyKey, " ", term.LabelSelector.MatchLabels["cnpg.io/cluster"], " ", pod.Spec.Containers[0].Resources.Requests.Cpu())
	if got != "db zone db 2" {
		t.Errorf("got %s", got)
	}
}

func TestProgress(t *testing.T) {
	const settled = "replicas: 3, updatedReplicas: 3, readyReplicas: 3, availableReplicas: 3"
	for status, done := range map[string]bool{
		"observedGeneration: 2, " + settled:                                            true,
		"observedGeneration: 1, " + settled:                                            false,
		"observedGeneration: 2, replicas: 4, updatedReplicas: 3, availableReplicas: 3": false,
		"observedGeneration: 2, replicas: 3, updatedReplicas: 2, availableReplicas: 3": false,
	} {
		object := inspect(t, "apps/v1 Deployment", "{metadata: {generation: 2}, spec: {replicas: 3, template: POD}, status: {"+status+"}}")
		if got := object.Progress(); got.Done != done {
			t.Errorf("%s: got %+v", status, got)
		}
	}
}

func TestMissingPods(t *testing.T) {
	for _, c := range []struct {
		kind, status string
		want         int
	}{
		{"apps/v1 Deployment", "", 3},
		{"argoproj.io/v1alpha1 Rollout", `observedGeneration: "1"`, 3},
		{"argoproj.io/v1alpha1 Rollout", "", 0},
		{"batch/v1 Job", "active: 2, ready: 1", 1},
		{"batch/v1 Job", "succeeded: 2", 0},
	} {
		if got := inspect(t, c.kind, "{spec: {replicas: 3, template: POD}, status: {"+c.status+"}}").Progress(); got.Missing != c.want {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestOperatorsRowsComeFirstAndAreChecked(t *testing.T) {
	row := Kind{Group: "apps.tkestack.io", Kind: "TApp", Templates: []TemplateSpec{{Path: "spec.pod", Flat: true}}}
	if got := inspect(t, "apps.tkestack.io/v1 TApp", "{spec: {template: POD, pod: {}}}", row).Templates[0].Path.String(); got != "spec.pod" {
		t.Errorf("got %s", got)
	}
	row.Updates = []Update{{Style: "roling"}}
	if _, err := Load(row); err == nil || !strings.Contains(err.Error(), `updates.style is "roling"`) {
		t.Errorf("got %v", err)
	}
}

func TestParseAmount(t *testing.T) {
	for typed, want := range map[any]any{
		"25": int64(25), " 25 % ": "25%", "25％": "25%", 0.0: int64(0), int64(3): int64(3), "007%": "7%",
		"2.5%": nil, 2.5: nil, "-1": nil, "%": nil, "": nil, "25%%": nil, "2147483648": nil, true: nil,
	} {
		if amount, ok := ParseAmount(typed); ok != (want != nil) || (ok && amount.Value() != want) {
			t.Errorf("%#v: got %v, %v", typed, amount, ok)
		}
	}
}
