package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"
	utilnet "k8s.io/apimachinery/pkg/util/net"

	"berth/internal/client"
)

func snapshotCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "snapshot",
		Short: "Write what placement needs of a cluster, for --from",
		Long:  "Write the objects and fields that bear on placement to standard output: no Secrets, environment or commands.",
		Example: `  berth snapshot > cluster.yaml
  berth snapshot --context production -o json > cluster.json
  berth audit --from cluster.yaml`,
		Args: cobra.NoArgs,
	}
	c := addConnection(cmd, "yaml", formatJSON)
	cmd.RunE = c.run(func(s *session, _ []string) error {
		if *s.kube.Namespace != "" {
			s.warn("a snapshot covers every namespace, whatever -n says")
		}
		line := s.wait()
		defer line.stop()
		response, err := s.client.Open(s.ctx, client.Request{Path: s.path("snapshot"), Query: query("format", s.format), Accept: "*/*"})
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if _, onTerminal := terminalOf(cmd.OutOrStdout()); onTerminal {
			line.stop()
		}
		_, err = io.Copy(cmd.OutOrStdout(), response.Body)
		line.stop()
		for _, header := range response.Header.Values("Warning") {
			if warning, _, err := utilnet.ParseWarningHeader(header); err == nil {
				header = warning.Text
			}
			s.warn("%s", header)
		}
		if err != nil {
			return fmt.Errorf("the snapshot broke off, so what has been written is not all of it: %w", err)
		}
		return nil
	})
	return cmd
}
