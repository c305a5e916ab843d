package problem

import (
	"slices"
	"testing"
)

func TestWhatATypoIsTakenFor(t *testing.T) {
	known := []string{"disk", "topology.kubernetes.io/zone", "rack-a", "rack-b"}
	for typed, want := range map[string]string{"dsik": "disk", "Disk": "disk", "zone": known[1], "rack-c": "", "gpu": "", "d": ""} {
		if got := Likely(typed, slices.Values(known)); got != want {
			t.Errorf("%q is taken for %q, want %q", typed, got, want)
		}
	}
}
