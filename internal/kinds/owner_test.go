package kinds

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/labels"
)

func TestWhichWorkloadMadeAnOwnerOfPods(t *testing.T) {
	for _, c := range []struct {
		owner  Owner
		labels labels.Set
		want   Owner
	}{
		{Owner{"apps", "ReplicaSet", "my-shop-abc"}, labels.Set{"pod-template-hash": "abc"}, Owner{"apps", "Deployment", "my-shop"}},
		{Owner{"apps", "ReplicaSet", "shop-abc"}, labels.Set{"rollouts-pod-template-hash": "abc"}, Owner{"argoproj.io", "Rollout", "shop"}},
		{Owner{"apps", "ReplicaSet", "shop-abc"}, nil, Owner{}},
		{Owner{"batch", "Job", "report-29000000"}, nil, Owner{"batch", "CronJob", "report"}},
		{Owner{"batch", "Job", "report-1"}, nil, Owner{}},
		{Owner{"batch.volcano.sh", "Job", "report-29000000"}, nil, Owner{}},
	} {
		got, found := c.owner.Parent(c.labels)
		if got != c.want || found != (c.want != Owner{}) || found && !got.CreatesPodsThrough(c.owner.Kind, c.owner.Name) {
			t.Errorf("%v with %v: %v, want %v", c.owner, c.labels, got, c.want)
		}
	}
	if (Owner{"apps", "Deployment", "shop"}).CreatesPodsThrough("ReplicaSet", "shop-front-abc") {
		t.Error("a Deployment claims the ReplicaSet of one with a longer name")
	}
}

func TestWhereARevisionIsKept(t *testing.T) {
	for owner, want := range map[Owner]string{
		{"apps", "Deployment", "shop"}:            "ReplicaSet.apps direct spec.template",
		{"apps", "StatefulSet", "shop"}:           "ControllerRevision.apps abc data.spec.template",
		{"apps", "DaemonSet", "shop"}:             "ControllerRevision.apps shop-abc data.spec.template",
		{"batch", "CronJob", "shop"}:              "Job.batch direct spec.template",
		{"apps.kruise.io", "StatefulSet", "shop"}: "",
	} {
		stored, found := owner.RevisionOf("abc", Owner{Name: "direct"})
		if got := strings.TrimSpace(fmt.Sprintln(stored.Kind.GroupKind(), stored.Name, stored.Path)); got != want || found != (want != "") {
			t.Errorf("%v: %q, want %q", owner, got, want)
		}
	}
}
