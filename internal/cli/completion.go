package cli

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/duke-git/lancet/v2/slice"
	"github.com/spf13/cobra"

	"berth/internal/api"
	"berth/internal/bulk"
	"berth/internal/client"
	"berth/internal/inventory"
	"berth/internal/k8s"
	"berth/internal/presets"
)

// completionTimeout keeps a cluster that is down from holding the shell.
const completionTimeout = 5 * time.Second

// offer completes with the words that begin as what has been typed. A failure offers none.
func (c *connection) offer(cmd *cobra.Command, typed string, list func(*session) ([]string, error)) ([]string, cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(context.Background(), completionTimeout)
	defer cancel()
	cmd.SetContext(ctx)
	var words []string
	s, err := c.open(cmd)
	if err == nil {
		words, err = list(s)
	}
	if err != nil {
		cobra.CompDebugln(err.Error(), false)
	}
	return startingWith(typed, words), cobra.ShellCompDirectiveNoFileComp
}

func startingWith(typed string, words []string) []string {
	return slice.Filter(words, func(_ int, word string) bool { return strings.HasPrefix(word, typed) })
}

// offered gives a word for each row of a list.
func offered[T any](s *session, r client.Request, word func(T) string) ([]string, error) {
	list, _, err := call[api.Rows[T]](s, r)
	if err != nil {
		return nil, err
	}
	return slice.Map(list.Rows, func(_ int, row T) string { return word(row) }), nil
}

func (c *connection) completeContexts(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	if c.berth != "" {
		c.allContexts = true // none has been chosen yet
		return c.offer(cmd, typed, func(s *session) ([]string, error) {
			return offered(s, client.Request{Path: "/k8s/clusters"}, func(c k8s.Status) string { return c.Name })
		})
	}
	raw, _ := c.kube.ToRawKubeConfigLoader().RawConfig() // a broken kubeconfig offers none
	return startingWith(typed, slices.Sorted(maps.Keys(raw.Contexts))), cobra.ShellCompDirectiveNoFileComp
}

func (c *connection) completeNamespaces(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	return c.offer(cmd, typed, func(s *session) ([]string, error) {
		return offered(s, client.Request{Path: s.path("namespaces")}, func(n inventory.Namespace) string { return n.Name })
	})
}

func (c *connection) completePresets(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	return c.offer(cmd, typed, func(s *session) ([]string, error) {
		return offered(s, client.Request{Path: "/k8s/presets"}, func(p presets.Preset) string { return p.Name + "\t" + harmless(p.Title.String()) })
	})
}

func (c *connection) completeBatches(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	return c.offer(cmd, typed, func(s *session) ([]string, error) {
		return offered(s, client.Request{Path: "/k8s/bulk/batches", Query: query("cluster", s.cluster)}, func(b bulk.Summary) string { return b.Batch + "\t" + harmless(b.Title.String()) })
	})
}

func (c *connection) completeNodes(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	return c.offer(cmd, typed, (*session).allNodeNames)
}

// allNodeNames asks the route that waits for no pods.
func (s *session) allNodeNames() (names []string, err error) {
	groups, _, err := call[api.Rows[inventory.NodeGroup]](s, client.Request{Path: s.path("nodes/groups")})
	if err != nil {
		return nil, err
	}
	for _, group := range groups.Rows {
		names = append(names, group.Nodes...)
	}
	return names, nil
}

// completeObjects offers kinds, and after KIND/ or KIND, names.
func (c *connection) completeObjects(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	kind, _, slashed := strings.Cut(typed, "/")
	switch {
	case len(args) > 1 || len(args) == 1 && strings.Contains(args[0], "/"):
		return nil, cobra.ShellCompDirectiveNoFileComp
	case len(args) == 1:
		return c.offer(cmd, typed, func(s *session) ([]string, error) { return s.objectNames(args[0], "") })
	case slashed:
		return c.offer(cmd, typed, func(s *session) ([]string, error) { return s.objectNames(kind, kind+"/") })
	}
	words, directive := c.offer(cmd, typed, func(s *session) ([]string, error) {
		served, err := s.kinds()
		return slice.Unique(slice.Map(served, func(_ int, k inventory.Kind) string { return objectName(k.Kind, "") })), err
	})
	return words, directive | cobra.ShellCompDirectiveNoSpace
}

func (s *session) objectNames(typedKind, prefix string) (names []string, err error) {
	kind, err := s.findKind(typedKind)
	if err != nil {
		return nil, err
	}
	if isNode(kind) {
		names, err = s.allNodeNames()
		return slice.Map(names, func(_ int, name string) string { return prefix + name }), err
	}
	list, _, err := callAll[inventory.WorkloadList](s, client.Request{Path: s.path("workloads"), Query: query("ns", s.namespace, "kind", qualified(kind))})
	if err != nil {
		return nil, err
	}
	return slice.Map(list.Rows, func(_ int, w *inventory.Workload) string { return prefix + w.Name }), nil
}
