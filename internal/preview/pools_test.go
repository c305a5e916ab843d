package preview_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"berth/internal/problem"
	"berth/internal/source/sourcetest"
	"berth/test/harness"
)

const zoneKey = "topology.kubernetes.io/zone"

const autoscalerStatus = "{apiVersion: v1, kind: ConfigMap, metadata: {name: cluster-autoscaler-status, namespace: kube-system}}"

// autoscaled has nodes of 8 CPUs in the zones a, b and c, and some more objects, each in flow YAML.
func autoscaled(t *testing.T, objects ...string) *sourcetest.Files {
	t.Helper()
	for _, zone := range []string{"a", "b", "c"} {
		objects = append(objects, fmt.Sprintf(`{apiVersion: v1, kind: Node, status: {allocatable: {cpu: 8, memory: 32Gi, pods: 110}},
  metadata: {name: %s, labels: {kubernetes.io/hostname: %[1]s, %s: %[1]s}}}`, zone, zoneKey))
	}
	return world(objects).Files(t)
}

// nodePool is general, whose nodes have the label pool=new.
func nodePool(limits, spec string) string {
	return `{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: general},
  spec: {limits: {` + limits + `}, template: {metadata: {labels: {pool: new}}, spec: {` + spec + `}}}}`
}

// running is a workload whose ready pods are on the nodes a, b and c in turn.
func running(kind, name string, replicas int, resources, spec string) string {
	nodes := slices.Repeat([]string{"a", "b", "c"}, replicas)[:replicas]
	return strings.Join(workload(kind, name, "", requests(resources)+", "+spec, nodes...), "\n---\n")
}

func apartBy(key string) string {
	return "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: " + key + ", labelSelector: {matchLabels: {app: web}}}]}}"
}

func requiring(key, values string) string {
	return "requirements: [{key: " + key + ", operator: In, values: [" + values + "]}]"
}

var toPool = adding("node_selector", "key: pool, value: new")

func TestAPoolCuresAStallOnlyIfItsNodesLetTheRolloutFinish(t *testing.T) {
	const (
		cured     = "[depends, [NeedsScaleUp]]"
		noSurge   = "[stalls, [RolloutStalls]]"
		noNode    = "[stalls, [NoNodeFits, RolloutStalls]]"
		ec2       = "nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: main}"
		typeKey   = "node.kubernetes.io/instance-type"
		fourZones = `{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: main}, status: {subnets: [{zone: a}, {zone: b}, {zone: c}, {zone: d}]}}`
		starting  = `{apiVersion: v1, kind: Node, metadata: {name: young, labels: {karpenter.sh/nodepool: general}},
  spec: {taints: [{key: setup, effect: NoSchedule}]}, status: {allocatable: {cpu: 8, pods: 110}}}`
		startup = "startupTaints: [{key: setup, effect: NoSchedule}]"
		spread  = "topologySpreadConstraints: [{topologyKey: " + zoneKey + ", maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}, matchLabelKeys: [pod-template-hash]}]"
	)
	large, byZone := running("Deployment", "web", 3, "cpu: 6", ""), running("Deployment", "web", 3, "cpu: 1", apartBy(zoneKey))
	small, spreadOut := running("Deployment", "web", 3, "cpu: 1", ""), running("Deployment", "web", 9, "cpu: 2500m", spread)
	for _, c := range []struct {
		name    string
		objects []string
		edits   string
		want    string
	}{
		{"2 CPUs left for a pod of 6", []string{large, nodePool("cpu: 2", "")}, restart, noSurge},
		{"10 left, and the old pods' room serves the others", []string{large, nodePool("cpu: 10", "")}, restart, cured},
		{"10 left, and all must move", []string{large, nodePool("cpu: 10", "")}, toPool, noNode},
		{"20 left, which one large node makes do", []string{large, nodePool("cpu: 20", "")}, toPool, cured},
		{"20 left, in nodes of 8", []string{large, nodePool("cpu: 20", requiring(typeKey, "m6i.2xlarge"))}, toPool, noNode},
		{"24 left, in nodes of 8", []string{large, nodePool("cpu: 24", requiring(typeKey, "m6i.2xlarge"))}, toPool, cured},
		{"a type too small", []string{large, nodePool("", requiring(typeKey, "m6i.large"))}, restart, noSurge},
		{"two nodes for three pods that keep apart", []string{running("Deployment", "web", 3, "cpu: 1", apartBy("kubernetes.io/hostname")), nodePool("nodes: 2", "")}, toPool, noNode},
		{"three for them", []string{running("Deployment", "web", 3, "cpu: 1", apartBy("kubernetes.io/hostname")), nodePool("nodes: 3", "")}, toPool, cured},
		{"a fourth zone", []string{byZone, nodePool("", "")}, restart, noSurge},
		{"a fourth zone that the node class has", []string{byZone, nodePool("", ec2), fourZones}, restart, cured},
		{"a mistyped zone", []string{small, nodePool("", "")}, adding("node_selector", "key: "+zoneKey+", value: eu-west-1z"), noNode},
		{"a node group", []string{small, nodePool("", ec2)}, adding("node_selector", "key: eks.amazonaws.com/nodegroup, value: web"), noNode},
		{"a spread over new nodes", []string{spreadOut, nodePool("", "")}, toPool, cured},
		{"a spread that needs one small node in each zone", []string{spreadOut, nodePool("cpu: 12", "")}, restart, cured},
		{"a spread that counts only the one zone of the pool", []string{spreadOut, nodePool("", requiring(zoneKey, "a"))}, toPool, cured},
		{"a startup taint", []string{small, nodePool("", startup)}, toPool, cured},
		{"the pool's last node is still starting", []string{large, nodePool("nodes: 1", startup), starting}, restart, cured},
		{"a StatefulSet that all moves", []string{running("StatefulSet", "web", 3, "cpu: 6", ""), nodePool("", "")}, toPool, cured},
		{"one of which a third moves", []string{running("StatefulSet", "web", 3, "cpu: 6", ""), nodePool("cpu: 10", "")}, toPool, "[stalls, [NoNodeFits, RolloutStalls, ReadyPodsLost]]"},
		{"an autoscaler of unknown pools", []string{large, autoscalerStatus}, restart, "[depends, [RolloutStalls]]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			files, target := autoscaled(t, c.objects...), "Deployment.apps/web"
			if strings.Contains(c.objects[0], "StatefulSet") {
				target = "StatefulSet.apps/web"
			}
			result := ask(t, files, edit(t, files, target, c.edits))
			harness.Same(t, []any{result.Rollout.Outcome, codes(result.Warnings)}, c.want)
		})
	}
}

func TestEvictedPodsShareWhatAPoolHasLeft(t *testing.T) {
	others := running("Deployment", "full", 3, "cpu: 1", "")
	for limit, want := range map[string]string{"cpu: 4": "1", "cpu: 8": "0"} {
		files := autoscaled(t, others, running("Deployment", "web", 6, "cpu: 3", ""), nodePool(limit, ""))
		harness.Same(t, ask(t, files, edit(t, files, "Node/a", adding("taints", "key: drain, effect: NoExecute"))).StrandedCount, want)
	}
}

func TestAPoolThatFallsShortLeavesTheFixes(t *testing.T) {
	for _, c := range []struct {
		other, edits, says string
	}{
		{nodePool("cpu: 2", ""), restart, "pool general has too little left"},
		{nodePool("cpu: 10", ""), toPool, "pool general has too little left"},
		{autoscalerStatus, restart, "may stall"},
	} {
		files := autoscaled(t, running("Deployment", "web", 3, "cpu: 6", ""), c.other)
		result := ask(t, files, edit(t, files, "Deployment.apps/web", c.edits))
		if !strings.Contains(result.Summary.String(), c.says) || len(result.Fixes) == 0 || c.edits == toPool && len(result.After.Rejected[0].Fix) == 0 {
			t.Errorf("%s: %q, with the fixes %v and %v", c.other, result.Summary, result.Fixes, result.After.Rejected)
		}
		t.Log(result.Summary)
	}
}

func TestANewNodeIsWhereItsPodsVolumeIs(t *testing.T) {
	objects := []string{strings.Replace(running("StatefulSet", "web", 3, "cpu: 6", ""), "replicas: 3,", "replicas: 3, volumeClaimTemplates: [{metadata: {name: data}}],", 1)}
	for i, zone := range []string{"a", "b", "c"} {
		objects = append(objects,
			fmt.Sprintf(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data-web-%d, annotations: {pv.kubernetes.io/bind-completed: "yes"}}, spec: {volumeName: %s}, status: {phase: Bound}}`, i, zone),
			fmt.Sprintf(`{apiVersion: v1, kind: PersistentVolume, metadata: {name: %s},
  spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: %s, operator: In, values: [%[1]s]}]}]}}}}`, zone, zoneKey))
	}
	for zones, want := range map[string]string{"a, b, c": "[depends, false]", "b, c": "[stalls, true]"} {
		files := autoscaled(t, append(objects, nodePool("cpu: 24", requiring(zoneKey, zones)))...)
		result := ask(t, files, edit(t, files, "StatefulSet.apps/web", toPool))
		harness.Same(t, []any{result.Rollout.Outcome, slices.Contains(codes(result.Warnings), problem.ReadyPodsLost)}, want)
	}
}
