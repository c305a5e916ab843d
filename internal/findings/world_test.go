package findings_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/findings"
	"berth/internal/kinds"
	"berth/internal/patch"
	"berth/internal/preview"
	"berth/internal/problem"
	"berth/internal/source"
	"berth/internal/source/sourcetest"
)

type world = sourcetest.World

var object, node, workload, requests = sourcetest.Object, sourcetest.Node, sourcetest.Workload, sourcetest.Requests

const (
	host, zone = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
	gpuTaint   = "{key: dedicated, value: gpu, effect: NoSchedule}"
	ofControl  = "{key: node-role.kubernetes.io/control-plane, effect: NoSchedule}"
	recreate   = "strategy: {type: Recreate}"
)

var (
	small = requests("cpu: 100m")
	// zones has the nodes a1 and a2 in zone a, and b1 and b2 in zone b. Each has 4 CPUs.
	zones = nodesIn("a", "a1", "a2").With(nodesIn("b", "b1", "b2"))
	gpu   = node("gpu", zone+": a, pool: gpu", gpuTaint)
)

func nodesIn(name string, nodes ...string) (w world) {
	for _, one := range nodes {
		w = w.With(node(one, zone+": "+name+", pool: general", ""))
	}
	return w
}

func web(podSpec string, nodes ...string) world {
	return workload("Deployment", "web", "", podSpec, nodes...)
}

// unborn is a Deployment that wants pods and has none yet.
func unborn(replicas int, podSpec string) world {
	return web(podSpec, make([]string, replicas)...)[:1]
}

func agent(podSpec string, nodes ...string) world {
	return workload("DaemonSet", "agent", "", podSpec, nodes...)
}

func cronJob(spec, podSpec string) world {
	return object("batch/v1", "CronJob", "report", "spec: {jobTemplate: {spec: {parallelism: 3, template: {spec: {"+podSpec+"}}}}, "+spec+"}")
}

// filler is a bare pod that takes so many CPUs of each node.
func filler(cpu string, nodes ...string) (w world) {
	for _, name := range nodes {
		w = w.With(object("v1", "Pod", "filler-"+name, "spec: {nodeName: "+name+", "+requests("cpu: "+cpu)+`}, status: {conditions: [{type: Ready, status: "True"}]}`))
	}
	return w
}

func budget(name, spec string) world {
	if !strings.Contains(spec, "selector") {
		spec += ", selector: {matchLabels: {app: web}}"
	}
	return object("policy/v1", "PodDisruptionBudget", name, "spec: {"+spec+"}")
}

func autoscaler(least, most int) world {
	return object("autoscaling/v2", "HorizontalPodAutoscaler", "scaler",
		fmt.Sprintf("spec: {minReplicas: %d, maxReplicas: %d, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}", least, most))
}

func pool(labels, taints string) world {
	return object("karpenter.sh/v1", "NodePool", "spare", "spec: {template: {metadata: {labels: {"+labels+"}}, spec: {taints: ["+taints+"]}}}")
}

// unknownPools shows that the Cluster Autoscaler runs.
var unknownPools = object("v1", "ConfigMap", "cluster-autoscaler-status, namespace: kube-system", "data: {}")

// disk is a claim named data, whose volume one node at a time can attach.
var disk = sourcetest.Disk("iscsi: {targetPortal: a, iqn: b, lun: 0}")

const mounted = ", volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]"

// withMetadata adds to that of the first object.
func withMetadata(w world, more string) world {
	return append(world{strings.Replace(w[0], "metadata: {", "metadata: {"+more+", ", 1)}, w[1:]...)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func list(t testing.TB, src source.Source, objects []*kinds.Object) *findings.List {
	t.Helper()
	report, err := findings.Examine(t.Context(), src, findings.WorkloadsOf(objects), findings.Selection{})
	must(t, err)
	return report.List(t.Context(), nil, math.MaxInt)
}

func listAll(t testing.TB, w world) *findings.List {
	t.Helper()
	files := w.Files(t)
	return list(t, files, files.Workloads())
}

// brief writes each finding as Code:severity.
func brief(l *findings.List) string {
	var all []string
	for _, f := range l.Rows {
		all = append(all, string(f.Code)+":"+string(f.Severity))
	}
	return strings.Join(all, " ")
}

func previewOf(t testing.TB, files *sourcetest.Files, f findings.Finding, fix preview.Fix) *preview.Result {
	t.Helper()
	stored, err := files.Object(schema.GroupKind{Group: strings.TrimPrefix(f.Group, kinds.CoreGroup), Kind: f.Kind}, f.Namespace, f.Name)
	must(t, err)
	plan, err := patch.Apply(stored, fix.Edits)
	must(t, err)
	result, err := preview.Ask(t.Context(), files, preview.Question{Plan: plan, Template: f.Template, Quick: true, DeleteStuckPods: fix.DeleteStuckPods})
	must(t, err)
	return result
}

func warns(result *preview.Result, codes ...problem.Code) bool {
	return slices.ContainsFunc(result.Warnings, func(w problem.Warning) bool { return slices.Contains(codes, w.Code) })
}

// limited is a cluster as a caller knows it who may not list some resources.
type limited struct {
	*sourcetest.Files
	forbidden []string
}

func (l limited) MayList(_ context.Context, resource schema.GroupResource, _ string) bool {
	return !slices.Contains(l.forbidden, resource.Resource)
}
