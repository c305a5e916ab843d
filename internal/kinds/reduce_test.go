package kinds_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/randfill"

	"berth/internal/kinds"
	"berth/internal/managers"
	"berth/internal/patch"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
	"berth/test/operators"
)

const secret = "hunter2"

var builtInKinds, _ = kinds.Load()

func inspectContent(content map[string]any) *kinds.Object {
	return builtInKinds.Inspect((&unstructured.Unstructured{Object: content}).GroupVersionKind(), content)
}

func asText(value any) string {
	text, err := json.MarshalIndent(value, "", " ")
	if err != nil {
		panic(err)
	}
	return string(text)
}

// readPod is what the simulator knows of a pod. Of a disk, it knows only what tells it from others.
func readPod(pod *corev1.Pod) any {
	p := state.NewPod(pod)
	constraints := *p.Constraints
	constraints.Spec.Volumes = nil
	return []any{
		constraints, p.InlineVolumes(), p.EphemeralClaims(), p.Claims, fmt.Sprint(p.Labels), p.Owner, p.Node, p.NominatedNode,
		p.Unschedulable, p.Ready, p.Terminating, p.Mounted, p.Marks, p.Starting(0),
	}
}

// readWorkload is what Berth reads of a workload.
func readWorkload(o *kinds.Object) string {
	read := map[string]any{
		"progress": o.Progress(), "unreadable": o.Unreadable(), "basis": patch.Basis(o), "controller": simulate.ReadController(o),
		"pause": o.Pause(), "stages": o.RoutedStages(), "refused": o.RefusedInRollout(), "claims": o.ClaimTemplates(),
		"manager": managers.Of(&unstructured.Unstructured{Object: o.Content}),
	}
	for _, slot := range o.Slots {
		read[slot.Template+" "+slot.Path.String()] = []any{slot.Get(o.Content), o.Locked(slot.Field), o.Restarts(slot)}
	}
	for _, t := range o.Templates {
		template, err := t.Pod()
		if err != nil {
			panic(err)
		}
		pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
		t.Complete(pod, "next", 1)
		read[t.Name] = []any{t.Replicas(), t.Budget(), t.Selector(), t.Uncertain(&pod.Spec), readPod(pod)}
	}
	return asText(read)
}

// plant adds a secret to each map that is no scheduling field, and no set of labels or amounts.
func plant(o *kinds.Object, node any, at kinds.Path) {
	isField := slices.ContainsFunc(o.Slots, func(slot kinds.Slot) bool { return slices.Equal(slot.Path, at) && slot.Field != kinds.Steps })
	kept := []any{"labels", "selector", "affinity", "requests", "limits", "templates", "statuses", "templatePool", "rollingUpdate"}
	if isField || len(at) > 0 && slices.Contains(kept, at[len(at)-1]) {
		return
	}
	switch node := node.(type) {
	case map[string]any:
		for key, below := range node {
			plant(o, below, append(slices.Clip(at), key))
		}
		node[secret], node["env"] = secret, []any{map[string]any{"name": secret, "value": secret}}
	case []any:
		for i, below := range node {
			plant(o, below, append(slices.Clip(at), i))
		}
	}
}

func checkReduced(t *testing.T, content, parent map[string]any) {
	t.Helper()
	whole, reducedParent := inspectContent(content).WithParent(parent), map[string]any(nil)
	if parent != nil {
		reducedParent = inspectContent(parent).Reduced()
	}
	reduced := inspectContent(whole.Reduced()).WithParent(reducedParent)
	if diff := cmp.Diff(readWorkload(whole), readWorkload(reduced)); diff != "" {
		t.Errorf("(-whole +reduced)\n%s", diff)
	}
	if diff := cmp.Diff(reduced.Content, reduced.Reduced()); diff != "" {
		t.Errorf("reducing twice (-once +twice)\n%s", diff)
	}
	plant(whole, content, nil)
	if text := asText(whole.Reduced()); strings.Contains(text, secret) {
		t.Errorf("a secret is left in %s", text)
	}
}

func TestAReducedOperatorsObjectReadsAsTheWhole(t *testing.T) {
	for _, operator := range operators.All {
		t.Run(operator.Kind, func(t *testing.T) {
			for seed := range 60 {
				drawn := operator.Objects().Example(seed)
				if drawn.Parent != nil && seed%2 == 0 {
					plant(inspectContent(drawn.Parent), drawn.Parent, nil)
				}
				checkReduced(t, drawn.Content, drawn.Parent)
			}
		})
	}
}

func TestWhatCodeReadsOfAKindSurvivesReducing(t *testing.T) {
	const (
		pod   = "{metadata: {labels: {app: shop}}, spec: {nodeSelector: {a: b}, containers: [{name: main, image: shop, resources: {requests: {cpu: 1}}}]}}"
		claim = "[{metadata: {name: data}, spec: {storageClassName: disk, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]"
	)
	for _, c := range [][2]string{
		{"apps/v1 Deployment", `metadata: {name: shop, generation: 2, annotations: {deployment.kubernetes.io/revision: "1", argocd.argoproj.io/tracking-id: "shop:apps/Deployment:/shop"}},
			spec: {replicas: 3, paused: true, strategy: {rollingUpdate: {maxSurge: 2}}, template: POD}, status: {observedGeneration: 1, conditions: [{type: ReplicaFailure}]}`},
		{"apps/v1 StatefulSet", `metadata: {labels: {kustomize.toolkit.fluxcd.io/name: a}, annotations: {kustomize.toolkit.fluxcd.io/ssa: ignore}},
			spec: {ordinals: {start: 2}, podManagementPolicy: Parallel, volumeClaimTemplates: CLAIM, template: POD}`},
		{"apps/v1 DaemonSet", `metadata: {labels: {objectset.rio.cattle.io/hash: a}, annotations: {objectset.rio.cattle.io/id: a, meta.helm.sh/release-name: a, meta.helm.sh/release-namespace: b}},
			spec: {template: POD}, status: {desiredNumberScheduled: 4, numberReady: 3}`},
		{"batch/v1 Job", "spec: {parallelism: 2, backoffLimit: 3, completionMode: Indexed, template: POD}, status: {failed: 1, active: 2, startTime: now}"},
		{"batch/v1 Job", "spec: {podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}, template: POD}, status: {conditions: [{type: Failed, status: 'True'}]}"},
		{"batch/v1 CronJob", "spec: {jobTemplate: {spec: {parallelism: 2, template: POD}}}"},
		{"v1 ReplicationController", "spec: {selector: {app: other}, template: POD}"},
		{"v1 PodTemplate", "template: POD"},
		{"apps.tkestack.io/v1 TApp", `spec: {replicas: 5, template: POD, templatePool: {big: POD}, templates: {"0": big, "1": big}, statuses: {"1": Killed}, updateStrategy: {template: big}}`},
		{"apps.kruise.io/v1alpha1 CloneSet", "spec: {replicas: 5, volumeClaimTemplates: CLAIM, updateStrategy: {type: InPlaceOnly, partition: 2}, template: POD}"},
		{"apps.kruise.io/v1beta1 StatefulSet", "spec: {reserveOrdinals: [1], template: POD}"},
		{"argoproj.io/v1alpha1 Rollout", `spec: {replicas: 8, template: POD, strategy: {canary: {dynamicStableScale: true, trafficRouting: {maxTrafficWeight: 1000},
			canaryMetadata: {labels: {role: new}}, antiAffinity: {PREF: {weight: 3}}, steps: [{setWeight: 200}, {pause: {duration: 1m}}, {setCanaryScale: {replicas: 3}}]}}},
			status: {stableRS: old, currentStepIndex: 1, pauseConditions: [{reason: CanaryPauseStep, startTime: "2026-01-01T00:00:00Z"}]}`},
		{"argoproj.io/v1alpha1 Rollout", "spec: {template: POD, strategy: {blueGreen: {antiAffinity: {REQ: {}}, previewMetadata: {labels: {role: new}}}}}, status: {stableRS: old}"},
		{"batch.volcano.sh/v1alpha1 Job", "spec: {schedulerName: other, tasks: [{name: ps, replicas: 2, template: POD}]}"},
		{"ray.io/v1 RayCluster", `spec: {enableInTreeAutoscaling: true, autoscalerOptions: {resources: {requests: {cpu: 2}}}, headGroupSpec: {template: POD},
			workerGroupSpecs: [{groupName: gpu, replicas: 1, minReplicas: 2, numOfHosts: 2, template: POD}]}, status: {state: ready, availableWorkerReplicas: 1}`},
		{"monitoring.coreos.com/v1 Prometheus", `spec: {replicas: 2, shards: 2, resources: {requests: {cpu: 1}}, podMetadata: {labels: {a: b}},
			topologySpreadConstraints: [{topologyKey: zone, additionalLabelSelectors: OnResource}]}, status: {conditions: [{type: Reconciled, status: "True", observedGeneration: 1}]}`},
		{"postgresql.cnpg.io/v1 Cluster", "spec: {instances: 3, resources: {requests: {cpu: 1}}, inheritedMetadata: {labels: {a: b}}, affinity: {podAntiAffinityType: required, topologyKey: zone, nodeSelector: {a: b}}}"},
		{"serving.knative.dev/v1 Service", `spec: {template: {metadata: {annotations: {autoscaling.knative.dev/min-scale: "3", queue.sidecar.serving.knative.dev/cpu-resource-request: "1"}}, spec: {containers: [{image: a}]}}}`},
		{"kubevirt.io/v1 VirtualMachine", `spec: {template: {metadata: {labels: {a: b}}, spec: {hostname: vm, domain: {cpu: {cores: 4}, memory: {guest: 2Gi}},
			volumes: [{name: init, cloudInitNoCloud: {userData: hunter2}}, {name: root, dataVolume: {name: root}}]}}}`},
		{"sparkoperator.k8s.io/v1beta2 SparkApplication", `spec: {type: Python, sparkConf: {spark.kubernetes.node.selector.pool: a, spark.hadoop.fs.s3a.secret.key: hunter2},
			driver: {cores: 2, memory: 4g, labels: {a: b}}, executor: {gpu: {name: example.com/gpu, quantity: 2}}, dynamicAllocation: {minExecutors: 3}}`},
	} {
		t.Run(c[0], func(t *testing.T) {
			content := operators.Parse("{" + strings.NewReplacer("POD", pod, "CLAIM", claim).Replace(c[1]) + "}")
			content["apiVersion"], content["kind"], _ = strings.Cut(c[0], " ")
			checkReduced(t, content, nil)
		})
	}
}

// filler draws the words that Berth compares with, so that a field which it reads shows when it is lost.
func filler(seed int64) *randfill.Filler {
	words := []string{"", "a", "b", "True", "Ready", "PodScheduled", "Unschedulable", "Running", "Always", "RestartAllContainers", "cpu", "memory", "v1.30.0"}
	return randfill.NewWithSeed(seed).NilChance(0.3).NumElements(0, 2).Funcs(
		func(word *string, c randfill.Continue) { *word = words[c.Intn(len(words))] },
		func(amount *resource.Quantity, c randfill.Continue) {
			*amount = resource.MustParse(fmt.Sprint(1 + c.Intn(9)))
		},
		func(name *corev1.ResourceName, c randfill.Continue) {
			*name = corev1.ResourceName(words[len(words)-2-c.Intn(2)])
		},
		func(kind *corev1.PodConditionType, c randfill.Continue) {
			*kind = corev1.PodConditionType(words[4+c.Intn(2)])
		},
		func(status *corev1.ConditionStatus, c randfill.Continue) {
			*status = corev1.ConditionStatus(words[2+c.Intn(2)])
		},
	).SkipFieldsWithPattern(regexp.MustCompile("^ManagedFields$"))
}

func checkFilled[T any](t *testing.T, kind string, read func(*T) any) {
	for seed := range int64(300) {
		var drawn, whole, reduced T
		filler(seed).Fill(&drawn)
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&drawn)
		if err != nil {
			t.Fatal(err)
		}
		content["apiVersion"], content["kind"] = "v1", kind
		from := runtime.DefaultUnstructuredConverter.FromUnstructured
		if err := errors.Join(from(content, &whole), from(inspectContent(content).Reduced(), &reduced)); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(asText(read(&whole)), asText(read(&reduced))); diff != "" {
			t.Fatalf("seed %d (-whole +reduced)\n%s", seed, diff)
		}
	}
}

func TestAReducedPodOrNodeReadsAsTheWhole(t *testing.T) {
	checkFilled(t, "Pod", readPod)
	checkFilled(t, "Node", func(node *corev1.Node) any { return state.NewNode(node) })
}

func TestTemplatesThatDifferInWhatIsLeftOutStillDiffer(t *testing.T) {
	var seen []string
	number := func(kind, rest, podSpec string) any {
		template := "{template: {metadata: {labels: {hash: " + kind + "}}, spec: {" + podSpec + "}}}"
		content := operators.Parse("{apiVersion: apps/v1, kind: " + kind + ", " + strings.Replace(rest, "SPEC", template, 1) + "}")
		object := inspectContent(content)
		reduced := object.ReducedAndNumbered(func(omitted any) string {
			if !slices.Contains(seen, asText(omitted)) {
				seen = append(seen, asText(omitted))
			}
			return fmt.Sprint(slices.Index(seen, asText(omitted)))
		})
		read, _ := inspectContent(reduced).Templates[0].Pod()
		return read.Annotations[kinds.OmittedAnnotation]
	}
	got := []any{
		number("StatefulSet", "spec: SPEC", "containers: [{image: a, args: [one]}]"),
		number("ControllerRevision", "data: {spec: SPEC}", "containers: [{image: b, args: [one]}], nodeSelector: {a: b}"),
		number("ReplicaSet", "spec: SPEC", "containers: [{image: a, args: [two]}]"),
		number("Deployment", "spec: SPEC", "containers: [{image: a}]"),
	}
	if diff := cmp.Diff([]any{"0", "0", "1", ""}, got); diff != "" {
		t.Error(diff)
	}
}
