package e2e

import (
	"context"
	"flag"
	"os"

	"k8s.io/client-go/rest"

	"berth/test/chart"
	"berth/test/harness"
	"berth/test/sandbox"
)

var asChart = flag.Bool("as-chart", false, "give Berth only the token of the Helm chart's ServiceAccount")

// accessTo says how a Berth reaches a cluster: as its administrator or, with -as-chart, as the chart's
// ServiceAccount on behalf of one. The tests make up users as they go, so impersonation is unlimited there;
// test/chart tries the limited form.
func accessTo(cluster *sandbox.Cluster) (harness.Options, error) {
	if !*asChart {
		return harness.Options{Kubeconfigs: []string{cluster.Kubeconfig}}, nil
	}
	kubeconfig := cluster.Path("chart.kubeconfig")
	options := harness.Options{Kubeconfigs: []string{kubeconfig}, TokenFlags: []string{"--user=admin", "--group=system:masters"}}
	if _, err := os.Stat(kubeconfig); err == nil {
		return options, nil
	}
	// The selector keeps the chart's own pods off the tests' nodes, where they would take room.
	account, err := chart.Install(context.Background(), cluster, "berth", "{impersonation: {unlimited: true}, nodeSelector: {pool: none}}")
	if err != nil {
		return options, err
	}
	return options, sandbox.WriteKubeconfig(kubeconfig, map[string]*rest.Config{"sandbox": account})
}

// chartConfig has a Berth keep its records where the chart's would.
func chartConfig() string {
	if *asChart {
		return "stateNamespace: berth"
	}
	return ""
}
