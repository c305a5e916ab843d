package cli

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"berth/internal/async"
	"berth/internal/client"
	"berth/internal/editor"
	"berth/internal/findings"
	"berth/internal/problem"
)

type auditOptions struct {
	selector, code, severity string
	failOn                   *threshold
}

func auditCommand() *cobra.Command {
	var o auditOptions
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "List what is at risk today, with fixes",
		Long: "List the findings of the whole cluster, or with -n of one namespace. The exit status is 1 for a finding at\n" +
			"--fail-on, and 2 if a cluster or its nodes could not be seen.",
		Example: `  berth audit
  berth audit -n shop --fail-on warning
  berth audit --all-contexts --severity error
  berth audit --from cluster.yaml -o sarif > berth.sarif`,
		Args: cobra.NoArgs,
	}
	c := addConnection(cmd, formatText, formatJSON, formatSARIF)
	c.addAllNamespaces(cmd)
	addSelector(cmd, &o.selector)
	o.failOn = addFailOn(cmd)
	cmd.Flags().BoolVar(&c.allContexts, "all-contexts", false, "In every context of the kubeconfig, or every cluster of --berth")
	cmd.Flags().StringVar(&o.code, "code", "", "Only findings with these `CODES`, separated by commas")
	cmd.Flags().StringVar(&o.severity, "severity", "", "Only findings of these `SEVERITIES`: error, warning, info")
	cmd.RunE = c.run(o.run)
	return cmd
}

func (o *auditOptions) request(s *session, path string, more ...any) client.Request {
	namespace := *s.kube.Namespace
	if s.allNamespaces {
		namespace = ""
	}
	return client.Request{Path: path, Query: query(append(more, "ns", namespace, "selector", o.selector, "code", o.code, "severity", o.severity)...)}
}

func (o *auditOptions) run(s *session, _ []string) error {
	s.preload(false)
	path := s.path("findings")
	if s.allContexts {
		path = "/k8s/findings"
	}
	if s.format == formatSARIF {
		return o.printSARIF(s, path)
	}
	list, data, err := callAll[findings.List](s, o.request(s, path))
	if err == nil && o.loadLeftOut(s, list) {
		list, data, err = callAll[findings.List](s, o.request(s, path))
	}
	if err != nil {
		return err
	}
	s.show(data, func() { s.printAudit(list) })
	return cmp.Or(s.reportUnseen(list), o.failOn.judge(list.Severities))
}

// printSARIF first asks all clusters for the counts alone, which say which are still loading.
func (o *auditOptions) printSARIF(s *session, path string) error {
	if s.allContexts {
		list, _, err := call[findings.List](s, o.counting(s, path))
		if err != nil {
			return err
		}
		o.loadLeftOut(s, list)
	}
	return s.printSARIF(o.request(s, path), *o.failOn)
}

func (o *auditOptions) counting(s *session, path string) client.Request {
	return o.request(s, path, "quick", true, "perPage", 1)
}

// loadLeftOut asks each cluster that the fleet's route did not wait for alone, which does wait. It reports whether one has answered.
func (o *auditOptions) loadLeftOut(s *session, list *findings.List) bool {
	var clusters []string
	for _, warning := range list.Warnings {
		if s.allContexts && warning.Code == problem.ClusterDown {
			clusters = append(clusters, warning.Cluster)
		}
	}
	defer s.wait().stop()
	return slices.Contains(async.Map(clusters, len(clusters)+1, func(cluster string) error {
		_, err := s.client.Data(s.ctx, o.counting(s, clusterPath(cluster, "findings")))
		return err
	}), nil)
}

func (s *session) printAudit(list *findings.List) {
	silenced := ""
	if list.Ignored > 0 {
		silenced = " Annotations silence " + counted(list.Ignored, "finding") + "."
	}
	s.out.line("%s in %s.%s", countsInWords(list.Severities), counted(list.Workloads, "workload"), silenced)
	for _, f := range list.Rows {
		if s.out.printFinding(f.Cluster, f); len(f.Fixes) > 0 {
			t := editor.Target{Cluster: cmp.Or(f.Cluster, s.cluster), Group: f.Group, Kind: f.Kind, Namespace: f.Namespace, Name: f.Name}
			s.out.line("    %s", paint(cyan, s.fixLine(t, f.Fixes[0])))
		}
	}
}
