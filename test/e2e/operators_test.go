package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"berth/internal/editor"
	"berth/internal/patch"
	"berth/test/harness"
	"berth/test/operators"
	"berth/test/sandbox"
)

var (
	// operated has the operators' CRDs with their schemas, which other tests install without.
	operated      = sharedWorld(sandbox.Options{})
	installedCRDs sync.Once
)

// An estate is one test's namespace in a cluster that has the operators' kinds.
type estate struct {
	*world
	t  *testing.T
	ns string
}

func newEstate(t *testing.T) *estate {
	t.Helper()
	t.Parallel()
	w := operated(t)
	installedCRDs.Do(func() {
		for _, operator := range operators.All {
			must(t, w.cluster.Apply(t.Context(), operator.CRD()))
		}
	})
	return &estate{w, t, w.namespace(t)}
}

func operatorOf(kind string) operators.Operator {
	return operators.All[slices.IndexFunc(operators.All, func(o operators.Operator) bool { return o.Kind == kind })]
}

// resource makes an object of an operator's kind. POD in its spec is a pod template. A node pool belongs to the Kafka "bus".
func (e *estate) resource(kind, name, spec string) *object {
	e.t.Helper()
	return e.create(e.t, fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s, namespace: %s, labels: {strimzi.io/cluster: bus}}, spec: {%s}}",
		operatorOf(kind).APIVersion, kind, name, e.ns, strings.ReplaceAll(spec, "POD", podTemplate("a", ""))))
}

// pool adds three nodes for this test, with a taint and a label of its namespace's name.
func (e *estate) pool() {
	e.t.Helper()
	for _, name := range []string{"a", "b", "c"} {
		node := sandbox.Node{Name: e.ns + "." + name, Labels: map[string]string{"pool": e.ns}}
		must(e.t, json.Unmarshal([]byte(`{"taints": [{"key": "pool", "effect": "NoSchedule"}]}`), &node))
		must(e.t, e.cluster.AddNode(e.t.Context(), node))
	}
}

// podRules gives what the operator would give the pods of each template, having checked that Berth lists just that.
func (o *object) podRules(parent map[string]any) map[string][]string {
	o.t.Helper()
	content := map[string]any{"metadata": o.stored("metadata"), "spec": o.stored("spec")}
	rules := map[string][]string{}
	for name, pod := range operatorOf(o.Kind).Pods(operators.Object{Content: content, Parent: parent}) {
		reply, listed := o.get("get_scheduling?template="+name).OK(o.t), patch.Tables{}
		for _, section := range operators.Sections {
			rows, _ := reply.At("sections." + section).([]any)
			for _, row := range rows {
				fields, _ := row.(map[string]any)
				listed[section] = append(listed[section], fields)
			}
		}
		rules[name] = operators.RulesOf(pod)
		if diff := cmp.Diff(rules[name], operators.Rules(listed)); diff != "" {
			o.t.Errorf("the rows of %s (-pods +listed):\n%s", name, diff)
		}
	}
	return rules
}

func codesOf(outlook *editor.PreviewResult) []string {
	var codes []string
	for _, warning := range outlook.Warnings {
		codes = append(codes, string(warning.Code))
	}
	return codes
}

func TestARabbitmqClusterKeepsTheTolerationsOfItsSpec(t *testing.T) {
	e := newEstate(t)
	const override = "{statefulSet: {spec: {template: {spec: {containers: [], nodeSelector: {pool: queues}}}}}}"
	o := e.resource("RabbitmqCluster", "orders", "replicas: 3, tolerations: [{key: queues, operator: Exists}], override: "+override)
	harness.Same(t, column(o.get("list_tolerations").OK(t), "key"), "[queues]")
	o.post("add_tolerations", "{key: spot, operator: Exists}").OK(t)
	harness.Same(t, column(o.get("list_tolerations").OK(t), "key"), "[queues, spot]")
	o.holds("spec.override", override)
	o.podRules(nil)

	o.post("delete_topology_spread", "{topologyKey: topology.kubernetes.io/zone}").Refused(t, 422, "Unsupported", "disable-default-topology-spread-constraints")
	strict := o.post("add_topology_spread", "{topologyKey: topology.kubernetes.io/zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, self: true}").OK(t)
	harness.Same(t, []any{strict.At("warnings.0.code"), column(o.get("list_topology_spread"), "whenUnsatisfiable")}, "[OperatorNote, [DoNotSchedule]]")
	o.podRules(nil)
}

func TestEveryNodeSetOfAnElasticsearchIsEdited(t *testing.T) {
	e := newEstate(t)
	e.pool()
	o := e.resource("Elasticsearch", "logs", `nodeSets: [{name: masters, count: 3, podTemplate: {spec: {nodeSelector: {disk: ssd}}}}, {name: ingest, count: 1},
  {name: data, count: 3, podTemplate: {spec: {containers: [{name: elasticsearch, env: [{name: HEAP}], resources: {requests: {cpu: 1}}}]}}}]`)
	outlook := o.preview("?template=data", "")
	harness.Same(t, []any{outlook.Before.Replicas, slices.Contains(codesOf(outlook), "PodRejected")}, "[3, false]")

	o.post("add_tolerations?template=*", "{key: spot}").OK(t)
	harness.Same(t, column(o.get("list_tolerations?template=*"), "template"), "[masters, ingest, data]")
	o.holds("spec.nodeSets.2.podTemplate.spec.containers.0.env", "[{name: HEAP}]")

	// The operator's own anti-affinity would go with the first affinity of any sort.
	o.post("add_node_affinity?template=ingest", "{key: disk, operator: Exists}").OK(t)
	harness.Same(t, len(o.podRules(nil)["ingest"]), "3")
	o.post("delete_node_affinity?template=ingest", "{key: disk}").OK(t)
	o.post("delete_tolerations?template=ingest", "{key: spot}").OK(t)
	o.holds("spec.nodeSets.1", "{name: ingest, count: 1}")
}

func TestEachOperatorsKindIsListedPreviewedPlannedAndUndone(t *testing.T) {
	for _, c := range []struct {
		kind, spec, template string
		pods, all            int
		state                string
	}{
		{"RabbitmqCluster", "replicas: 3", "", 3, 3, "reports no progress"},
		{"Elasticsearch", "nodeSets: [{name: masters, count: 3}, {name: data, count: 2}]", "data", 2, 5, "reports no progress"},
		{"Alertmanager", "replicas: 2, containers: [{name: proxy, image: proxy}]", "", 2, 2, "reports no progress"},
		{"Kafka", "kafka: {replicas: 3}, entityOperator: {}", "kafka", 3, 4, "reports no progress"},
		{"KafkaNodePool", "replicas: 3", "", 3, 3, "reports no progress"},
		{"LeaderWorkerSet", "replicas: 2, leaderWorkerTemplate: {size: 2, leaderTemplate: POD, workerTemplate: POD}", "workerTemplate", 2, 4, "reports no progress"},
		{"JobSet", "suspend: true, replicatedJobs: [{name: train, replicas: 3, template: {spec: {template: POD}}}]", "", 3, 3, "replaces no running pods"},
		{"ScaledJob", "jobTargetRef: {parallelism: 2, template: POD}", "", 2, 2, "reports no progress"},
		{"VirtualMachine", "template: {spec: {domain: {memory: {guest: 1Gi}}}}", "", 1, 1, "replaces no running pods"},
		{"SparkApplication", "driver: {}, executor: {instances: 2, memory: 512m}", "executor", 2, 3, "reports no progress"},
	} {
		t.Run(c.kind, func(t *testing.T) {
			e := newEstate(t)
			e.pool()
			o := e.resource(c.kind, "shop", c.spec)
			before, _ := json.Marshal(o.stored("spec"))
			edits := "{verb: add, section: tolerations, rule: {key: pool, operator: Exists}}, {verb: add, section: node_affinity, rule: {key: pool, operator: In, values: [" + e.ns + "]}}"
			apart := ", {verb: add, section: pod_anti_affinity, rule: {topologyKey: pool, self: true}}"
			if c.kind == "JobSet" {
				o.post("add_node_affinity", "{key: a, operator: Exists}").Refused(t, 422, "Immutable", "suspended JobSet")
				edits, apart = "{verb: add, section: tolerations, rule: {key: pool, operator: Exists}}, {verb: add, section: node_selector, rule: {key: pool, value: "+e.ns+"}}", ""
			}
			placed := func(edits string) []any {
				outlook := o.preview("?template="+c.template, edits)
				return []any{outlook.After.Replicas, outlook.After.Placeable, slices.Contains(codesOf(outlook), "PodRejected")}
			}
			becomes(t, func() []any { return placed(edits) }, []any{c.pods, c.pods, false})
			if apart != "" {
				harness.Same(t, placed(edits+apart), fmt.Sprintf("[%d, 1, false]", c.pods))
			}

			plan := planAll(t, e.berth.Client, e.ns, 1, "edits: ["+strings.ReplaceAll(edits, "{verb:", "{template: '*', verb:")+"]")
			harness.Same(t, e.berth.Get("/k8s/cluster/sandbox/workloads?ns="+e.ns).At("rows.0.replicas"), fmt.Sprint(c.all))
			report := plan.apply("wave: 1").OK(t)
			harness.Same(t, []any{report.At("rows.0.outcome"), strings.Contains(fmt.Sprint(report.At("rows.0.msg")), c.state)}, "[changed, true]")
			for name, rules := range o.podRules(nil) {
				if !slices.Contains(rules, `tolerations {"key":"pool","operator":"Exists"}`) {
					t.Errorf("the pods of %s get %v", name, rules)
				}
			}
			harness.Same(t, plan.undo("wave: 1").OK(t).At("rows.0.outcome"), "changed")
			o.holds("spec", string(before))
		})
	}
}

// drawn makes a generated object, and its parent, in a namespace of their own.
func (e *estate) drawn(drawn operators.Object) (o *object) {
	e.t.Helper()
	namespace := e.namespace(e.t)
	for _, content := range []map[string]any{drawn.Parent, drawn.Content} {
		if metadata, exists := content["metadata"].(map[string]any); exists {
			metadata["namespace"] = namespace
			o = e.create(e.t, asJSON(e.t, content))
		}
	}
	return o
}

// addsAndUndoes adds a row that mentions "fresh" to every template, and checks what the pods get then and after an undo.
func (o *object) addsAndUndoes(section, row string, parent map[string]any) {
	o.t.Helper()
	before := o.podRules(parent)
	o.post("add_"+section+"?template=*", row).OK(o.t)
	for name, rules := range o.podRules(parent) {
		if !strings.Contains(fmt.Sprint(rules), "fresh") || len(rules) < len(before[name]) {
			o.t.Errorf("after adding to %s, the pods of %s get %v, and had %v", section, name, rules, before[name])
		}
	}
	o.post("undo_scheduling", "{}").OK(o.t)
	if diff := cmp.Diff(before, o.podRules(parent)); diff != "" {
		o.t.Errorf("after an undo in %s:\n%s", section, diff)
	}
}

func TestOperatorsDefinitionsTakeWhatBerthWrites(t *testing.T) {
	rows := map[string]string{
		"tolerations": "{key: fresh}", "node_selector": "{key: fresh, value: x}", "node_affinity": "{key: fresh, operator: Exists}",
		"pod_anti_affinity": "{topologyKey: fresh, self: true}", "topology_spread": "{topologyKey: fresh, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, self: true}",
		"pod_settings": "{key: priorityClassName, value: fresh}",
	}
	for _, operator := range operators.All {
		t.Run(operator.Kind, func(t *testing.T) {
			e := newEstate(t)
			written := 0
			for seed := range 4 {
				drawn := operator.Objects().Example(seed)
				o := e.drawn(drawn)
				for section, row := range rows {
					if o.get("get_scheduling").At("editable."+section) == true {
						written++
						o.addsAndUndoes(section, row, drawn.Parent)
					}
				}
			}
			if written == 0 {
				t.Error("no example was editable")
			}
		})
	}
}

func TestAnExportMakesAPodSpecThatIsAbsent(t *testing.T) {
	e := newEstate(t)
	const edits = `edits: [{template: '*', verb: add, section: node_affinity, rule: {key: a, operator: Exists}},
  {template: '*', verb: add, section: topology_spread, rule: {topologyKey: rack, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}}]`
	for kind, spec := range map[string]string{
		"RabbitmqCluster": "replicas: 3", "Elasticsearch": "nodeSets: [{name: all, count: 1}]", "Kafka": "kafka: {replicas: 3}", "SparkApplication": "driver: {cores: 1}, executor: {cores: 1}",
	} {
		o, git := e.resource(kind, "shop", spec), e.repository(t)
		git.unpack(e.berth.Client, "{format: kustomize, "+targetsOf(o)+", "+edits+"}")
		built, err := git.kustomize(fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: shop, namespace: %s}, spec: {%s}}", o.APIVersion, kind, e.ns, spec), "", asComponent)
		must(t, err)
		o.post("edit_scheduling", "{"+edits+"}").OK(t)
		o.holds("spec", jsonText(t, o.admitted(built)["spec"]))
	}
}

func TestANodePoolShowsItsKafkasRulesAndNeverReplacesThem(t *testing.T) {
	e := newEstate(t)
	kafka := e.resource("Kafka", "bus", "kafka: {template: {pod: {tolerations: [{key: kafka}]}}}")
	pool := e.resource("KafkaNodePool", "brokers", "replicas: 3")
	awaitListed(t, e.berth.Client, "sandbox", e.ns, 2)
	harness.Same(t, column(pool.get("list_tolerations").OK(t), "key"), "[kafka]")
	pool.post("add_tolerations", "{key: spot}").Refused(t, 422, "Immutable", "from Kafka bus")

	harness.Same(t, kafka.post("add_tolerations", "{key: spot}").OK(t).At("warnings.0.code"), "OperatorNote")
	harness.Same(t, column(pool.get("list_tolerations").OK(t), "key"), "[kafka, spot]")

	user := unique("pools-only")
	must(t, e.cluster.Apply(t.Context(), fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: pools, namespace: %[1]s},
  rules: [{apiGroups: [kafka.strimzi.io], resources: [kafkanodepools], verbs: [get, patch]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: pools, namespace: %[1]s},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: pools}, subjects: [{kind: User, name: %s}]}`, e.ns, user)))
	limited := pool.as(e.berth.As(user))
	becomes(t, func() string { return limited.get("list_tolerations").Reason }, "Unsupported")
	limited.get("list_tolerations").Refused(t, 422, "Unsupported", "may not read")

	own := e.resource("KafkaNodePool", "controllers", "template: {pod: {tolerations: [{key: own}]}}")
	own.post("delete_tolerations", "{key: own}").OK(t)
	own.holds("spec", "{template: {pod: {}}}")
}

func TestASparkApplicationsCommonNodeSelectorChangesForAllOrNone(t *testing.T) {
	o := newEstate(t).resource("SparkApplication", "etl", "nodeSelector: {pool: spark}, driver: {}, executor: {}")
	o.post("add_node_selector?template=driver", "{key: disk, value: ssd}").Refused(t, 422, "Unsupported", "template=*")
	o.post("add_node_selector?template=*", "{key: disk, value: ssd}").OK(t)
	o.holds("spec", "{nodeSelector: {pool: spark, disk: ssd}, driver: {}, executor: {}}")
	o.patch("{spec: {sparkConf: {spark.kubernetes.driver.podTemplateFile: /conf/driver.yaml}}}")
	o.post("add_tolerations?template=*", "{key: a}").Refused(t, 422, "Unsupported", "pod template file")
}

func TestAWaveWaitsForAnElasticsearchToBeReadyAgain(t *testing.T) {
	e := newEstate(t)
	o := e.resource("Elasticsearch", "logs", "nodeSets: [{name: all, count: 3}]")
	o.patch("{status: {observedGeneration: 1, availableNodes: 3, phase: Ready}}", "status")
	job := planAll(t, e.berth.Client, e.ns, 1, tolerateSpot).start("wave: 1")
	job.until(waitingFor(o)...)
	o.patch("{status: {observedGeneration: 2, phase: ApplyingChanges, inProgressOperations: {upgrade: {nodes: [{name: a}, {name: b}]}}}}", "status")
	job.until(`"state":"waiting"`, "New pods: 1 of 3")
	o.patch("{status: {phase: Ready, inProgressOperations: null}}", "status")
	job.until(`"state":"done"`)
}

func TestOperatorsRolloutKeys(t *testing.T) {
	e := newEstate(t)
	for _, c := range []struct{ kind, spec, row, path, want string }{
		{"RabbitmqCluster", "replicas: 3", "{key: partition, value: 2}", "override", "{statefulSet: {spec: {updateStrategy: {rollingUpdate: {partition: 2}}}}}"},
		{"Elasticsearch", "nodeSets: [{name: all, count: 3}]", "{key: maxUnavailable, value: 2}", "updateStrategy", "{changeBudget: {maxUnavailable: 2}}"},
		{"Alertmanager", "replicas: 2", "{key: type, value: OnDelete}", "updateStrategy", "{type: OnDelete}"},
		{"LeaderWorkerSet", "leaderWorkerTemplate: {workerTemplate: POD}", "{key: maxSurge, value: 50%}", "rolloutStrategy", "{rollingUpdateConfiguration: {maxSurge: 50%}}"},
	} {
		o := e.resource(c.kind, "shop", c.spec)
		o.post("update_rollout", c.row).OK(t)
		o.holds("spec."+c.path, c.want)
		o.post("undo_scheduling", "{}").OK(t)
		o.holds("spec."+c.path, "null")
	}
}

func TestAnUnknownKindWithRulesInTwoPlacesIsRefusedUntilItHasARow(t *testing.T) {
	t.Parallel()
	w := still(t)
	o := w.custom(t, "twice.example.com/v1 Queue", "tolerations: [{key: a}], workers: {template: POD}")
	for _, reply := range []*harness.Response{o.get("list_tolerations"), o.get("get_scheduling"), o.post("add_tolerations", "{key: b}"), o.post("preview_scheduling", "{}")} {
		reply.Refused(t, 422, "Unsupported", "spec.tolerations")
	}
	refusal := o.get("list_tolerations").Msg
	o.berth = w.startBerth(t, harness.Options{Config: "kinds: [" + refusal[strings.Index(refusal, "{group"):] + "]"})
	harness.Same(t, column(o.get("list_tolerations?template=*").OK(t), "key"), "[a]")
}
