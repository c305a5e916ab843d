package karmada

import (
	"strings"
	"testing"
)

func TestAFencedMemberDoesNotShowItsMissingSecret(t *testing.T) {
	for secret, want := range map[string]string{"amber": `secrets "amber" not found`, FencePrefix + "1": "An unfinished rename has cut this name off"} {
		cluster := parse[Cluster](t, `{metadata: {name: amber}, spec: {secretRef: {name: `+secret+`}},
			status: {conditions: [{type: Ready, status: "False", message: 'secrets "`+secret+`" not found'}]}}`)
		if got := describe(cluster).Msg.String(); !strings.HasPrefix(got, want) || strings.Contains(got, FencePrefix) {
			t.Errorf("with the Secret %s it says %q", secret, got)
		}
	}
}
