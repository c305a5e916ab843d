package cli

import (
	"strings"
	"testing"
)

func TestADeveloperWithOneNamespace(t *testing.T) {
	s := newShell(t, "tenant")
	s.deploy("trainer", 1, "nodeSelector: {pool: gpu}")
	s.deploy("idle", 0, "")
	s.kubectl("wait", "pod", "-l", "app=trainer", "--for=create")
	s.kubectl("wait", "pod", "-l", "app=trainer", "--for=condition=PodScheduled=false")
	s.kubectl("create", "role", "developer", "--verb=*", "--resource=deployments,pods")
	s.kubectl("create", "rolebinding", "developer", "--role=developer", "--user=plain", "--user=granted")
	must(t, cluster.Apply(t.Context(), `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: placements, namespace: tenant},
  rules: [{apiGroups: [scheduling.berth], resources: [placements], verbs: [get]}]}`))
	s.kubectl("create", "rolebinding", "placements", "--role=placements", "--user=granted")
	as := func(user, command string) string {
		return "BERTH_TOKEN=" + server.As(user).Bearer + " berth " + command + " -n $NS --berth $URL"
	}

	s.run(0, as("plain", "why deploy/trainer")).prints("is pending, and the scheduler says: 0/", "nor get placements.scheduling.berth")
	s.run(2, as("plain", "why deploy/idle")).complains("you may not list nodes")
	if listed := s.run(0, as("plain", "get")); strings.Count(listed.stderr, "\n") != 1 {
		t.Errorf("the kinds that it may not list should take one line:\n%s", listed.stderr)
	}
	s.run(0, as("granted", "why deploy/trainer")).prints("on one node, a taint is not tolerated", "NODES VERDICT", "Fix:").omits("NAMES", "gpu-1", "a-1")
	s.run(0, as("granted", "edit deploy/trainer --tolerate gpu=true:NoSchedule --dry-run")).prints("Every pod finds a node").omits("gpu-1")
	s.run(2, "berth why deploy/idle -n $NS --as granted").complains("Berth's own account may not list nodes")
}
