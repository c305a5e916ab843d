package whatif_test

import (
	"fmt"
	"strings"
	"testing"

	st "berth/internal/scheduling/schedulingtest"
	"berth/internal/whatif"
)

func TestAWorkloadWithNoPodIsNamedWhenItsLastNodeGoes(t *testing.T) {
	cronJob := func(podSpec string) world {
		return object("batch/v1", "CronJob", "nightly", `spec: {schedule: "0 3 * * *", jobTemplate: {spec: {template: {spec: {`+podSpec+`}}}}}`)
	}
	inB := zones.With(cronJob(inZoneB))
	backup := zones.With(cronJob(st.Mounting("data")+", "+small), zonal("data", "b"))
	stopped := zones.With(database("volumeClaimTemplates: [{metadata: {name: data}}]"))
	pool := karpenter("any", "{key: zone, operator: In, values: [a, b]}", "")
	for _, c := range []struct {
		name     string
		world    world
		question whatif.Question
		named    string
	}{
		{"its zone is lost", inB, lose("zone=b"), "CronJob default/nightly"},
		{"its zone is drained", inB, drain("zone=b"), "CronJob default/nightly"},
		{"it is scaled to zero", zones.With(deployment("web", inZoneB)), lose("zone=b"), "Deployment default/web"},
		{"it names its node", zones.With(cronJob("nodeName: b1, " + small)), lose("", "b1"), "CronJob default/nightly"},
		{"no pool adds to a lost zone", inB.With(pool), lose("zone=b"), "CronJob default/nightly"},
		{"a pool adds to a drained one", inB.With(pool), drain("zone=b"), ""},
		{"its volume is there", backup, lose("zone=b"), "CronJob default/nightly"},
		{"no pool's node reaches a lost volume", backup.With(pool), lose("zone=b"), "CronJob default/nightly"},
		{"a pool's node reaches it after a drain", backup.With(pool), drain("zone=b"), ""},
		{"its volume is elsewhere", backup, lose("zone=a"), ""},
		{"its first ordinal's volume is there", stopped.With(zonal("data-db-0", "b")), lose("zone=b"), "StatefulSet default/db"},
		{"it has no volume yet", stopped, lose("zone=b"), ""},
		{"one of its nodes is left", inB, lose("", "b1"), ""},
		{"a node is added", inB, adding(drain("", "b1", "b2"), "b1", 1), ""},
		{"it has no node as it is", zones.With(cronJob("nodeSelector: {zone: c}, " + small)), lose("zone=b"), ""},
		{"it has a row", zones.With(deployment("web", inZoneB, "b1!")), lose("zone=b"), ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			result := ask(t, c.world, c.question)
			notes, counted := fmt.Sprint(result.Notes), strings.Contains(result.Summary.String(), "1 other workload has no pod there now")
			if want := c.named != ""; counted != want || strings.Contains(notes, "next pod of "+c.named) != want {
				t.Errorf("want %q named in %s %s", c.named, result.Summary, notes)
			}
		})
	}
	groups := ask(t, inB, whatif.Question{Action: whatif.Lose, Each: "zone"}).Groups
	if a, b := fmt.Sprint(groups[0].Notes), fmt.Sprint(groups[1].Notes); strings.Contains(a, "nightly") || !strings.Contains(b, "nightly") {
		t.Errorf("zone a has %s, and zone b %s", a, b)
	}
}
