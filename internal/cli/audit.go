package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"berth/internal/client"
	"berth/internal/findings"
)

func auditCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "audit", Short: "List what is at risk today, with fixes", Args: cobra.NoArgs}
	c := addConnection(cmd, formatText, formatJSON)
	failOn := addFailOn(cmd)
	cmd.RunE = c.run(func(s *session, _ []string) error {
		list, data, err := callAll[findings.List](s, client.Request{Path: s.path("findings"), Query: query("ns", *s.kube.Namespace)})
		if err != nil {
			return err
		}
		s.show(data, func() {
			s.out.line("%s in %s.", countsInWords(list.Severities), counted(list.Workloads, "workload"))
			for _, f := range list.Rows {
				s.out.printFinding(f.Cluster, f)
			}
		})
		return cmp.Or(s.reportUnseen(list), failOn.judge(list.Severities))
	})
	return cmd
}
