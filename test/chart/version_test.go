package chart

import (
	"fmt"
	"os"
	"testing"

	"sigs.k8s.io/yaml"

	"berth/internal/cli"
	"berth/test/harness"
)

// Helm reads only Chart.yaml, so that has to hold a copy of the release.
func TestTheChartHasTheProgramsVersion(t *testing.T) {
	text, err := os.ReadFile("../../deploy/berth/Chart.yaml")
	must(t, err)
	var chart struct{ Version, AppVersion string }
	must(t, yaml.Unmarshal(text, &chart))
	harness.Same(t, chart, fmt.Sprintf("{Version: %q, AppVersion: %[1]q}", cli.Version))
}
