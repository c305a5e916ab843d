package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/duke-git/lancet/v2/slice"
	"github.com/spf13/cobra"

	"berth/internal/api"
	"berth/internal/client"
	"berth/internal/editor"
	"berth/internal/i18n"
	"berth/internal/inventory"
	"berth/internal/whatif"
)

type whatIfOptions struct {
	lose, drain actionFlag
	each        string
	add         []string
}

// An actionFlag takes its nodes after "=", or else leaves them to the arguments: so --drain can stand alone before --each.
type actionFlag struct {
	given bool
	nodes []string
}

func (f *actionFlag) Set(value string) error {
	if f.given = true; value != "true" {
		f.nodes = append(f.nodes, value)
	}
	return nil
}

func (*actionFlag) String() string { return "false" }

func (*actionFlag) Type() string { return "bool" }

func (*actionFlag) IsBoolFlag() bool { return true }

func whatIfCommand() *cobra.Command {
	var o whatIfOptions
	cmd := &cobra.Command{
		Use:   "whatif (--lose | --drain) [SELECTOR | NODE...] [--each LABEL]",
		Short: "Say what goes down if nodes are lost or drained",
		Long:  "Simulate losing or draining nodes. It changes nothing. The exit status is 1 if a workload is down, degraded or blocked.",
		Example: `  berth whatif --lose topology.kubernetes.io/zone=b
  berth whatif --drain worker-1 worker-2
  berth whatif --drain pool=old --add new-1=3
  berth whatif --each topology.kubernetes.io/zone
  berth whatif --drain --each kubernetes.io/hostname`,
	}
	flags := cmd.Flags()
	flags.VarPF(&o.lose, "lose", "", "The nodes that follow fail at once").NoOptDefVal = "true"
	flags.VarPF(&o.drain, "drain", "", "The nodes that follow are drained").NoOptDefVal = "true"
	flags.StringVar(&o.each, "each", "", "Ask for each value of this node `LABEL` in turn; without --drain, the nodes are lost")
	flags.StringArrayVar(&o.add, "add", nil, "First add nodes like an existing one, as `NODE=COUNT`; repeatable")
	cmd.MarkFlagsMutuallyExclusive("lose", "drain")
	c := addConnection(cmd, formatText, formatJSON)
	cmd.ValidArgsFunction, cmd.RunE = c.completeNodes, c.run(o.run)
	return cmd
}

func (o *whatIfOptions) run(s *session, args []string) error {
	s.preload(true)
	question, err := o.question(s, slices.Concat(o.lose.nodes, o.drain.nodes, args))
	if err != nil {
		return err
	}
	request := client.Request{Path: s.path("whatif"), Body: question}
	if o.each != "" && s.format == formatText {
		request.Query = query("perPage", 1) // the groups' rows are not printed
	}
	result, data, err := callAll[whatif.Result](s, request)
	if err != nil {
		return err
	}
	s.show(data, func() { s.printWhatIf(result) })
	s.warnOf(result.Warnings)
	if *s.kube.Namespace != "" {
		s.warn("a what-if covers every namespace, whatever -n says")
	}
	if c := result.Counts; c.Down+c.Degraded+c.Blocked > 0 || result.Verdict == whatif.Degraded {
		return errFailed
	}
	return nil
}

func (o *whatIfOptions) question(s *session, nodes []string) (whatif.Question, error) {
	q := whatif.Question{Action: whatif.Lose, Each: o.each}
	if o.drain.given {
		q.Action = whatif.Drain
	}
	if o.each == "" && (len(nodes) == 0 || !o.lose.given && !o.drain.given) {
		return q, errors.New("say which nodes, with --lose SELECTOR, --drain SELECTOR or --each LABEL; a node's name can take the selector's place")
	}
	for _, typed := range o.add {
		like, count, counted := strings.Cut(typed, "=")
		n, err := strconv.Atoi(strings.TrimSpace(count))
		if !counted {
			n = 1
		} else if err != nil {
			return q, fmt.Errorf("--add %q must be NODE=COUNT", typed)
		}
		q.Add = append(q.Add, whatif.Addition{Like: strings.TrimPrefix(like, "node/"), Count: n})
	}
	for _, typed := range nodes {
		names, err := s.nodeNames(strings.TrimSpace(typed), len(nodes) > 1)
		switch {
		case err != nil:
			return q, err
		case names != nil:
			q.Nodes = append(q.Nodes, names...)
		case q.Selector != "":
			return q, errors.New("give one selector; for several values of a label, write 'KEY in (a,b)'")
		default:
			q.Selector = typed
		}
	}
	return q, nil
}

// nodeNames gives nil for a selector. A word alone can be either: it is a selector if some node has that label.
func (s *session) nodeNames(typed string, amongOthers bool) ([]string, error) {
	names := strings.Split(strings.ReplaceAll(","+typed, ",node/", ",")[1:], ",")
	if typed == "" || strings.ContainsAny(strings.Join(names, ""), "=!()<>/ ") {
		return nil, nil
	}
	if amongOthers || strings.HasPrefix(typed, "node/") {
		return names, nil
	}
	groups, _, err := call[api.Rows[inventory.NodeGroup]](s, client.Request{Path: s.path("nodes/groups"), Query: query("label", names[0])})
	if err != nil || slices.ContainsFunc(groups.Rows, func(g inventory.NodeGroup) bool { return !g.Unlabelled }) {
		return nil, err
	}
	return names, nil
}

var verdictColours = map[whatif.Verdict]colour{whatif.Down: red, whatif.Degraded: red, whatif.Blocked: red, whatif.Depends: yellow, whatif.Recovers: green}

func verdictCell(verdict whatif.Verdict, safe bool) painted {
	if verdict == whatif.Recovers && !safe {
		return paint(yellow, verdict)
	}
	return paint(verdictColours[verdict], verdict)
}

func (s *session) printWhatIf(result *whatif.Result) {
	p := s.out
	p.line("%s", paint(bold, result.Summary))
	p.section("VALUE NODES VERDICT SUMMARY", slice.Map(result.Groups, func(_ int, g whatif.Group) []any {
		return []any{g.Value, g.NodeCount, verdictCell(g.Verdict, g.Safe), g.Summary}
	}))
	p.section("NAMESPACE NAME VERDICT READY LOWEST FINAL WHY", slice.Map(result.Rows, func(_ int, r whatif.Row) []any {
		return []any{r.Namespace, objectName(r.Kind, r.Name), verdictCell(r.Verdict, r.Safe), r.Ready, r.Survivors, r.Recovered, r.Msg}
	}))
	notes := slices.Clone(result.Notes)
	for _, r := range result.Rows {
		name := describe(r.Kind, r.Namespace, r.Name)
		if len(r.Fixes) > 0 {
			t := editor.Target{Cluster: s.cluster, Group: r.Group, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}
			p.line("\nFix for %s: %s\n  %s", name, r.Fixes[0].Summary, paint(cyan, s.fixLine(t, r.Fixes[0])))
		}
		for _, note := range r.Notes {
			notes = append(notes, i18n.Raw(name+": "+note.String()))
		}
	}
	p.printList("Notes:", notes)
	p.printList("Assumed:", result.Assumptions)
	if result.Command != "" {
		p.line("\nSimulated: %s", result.Command)
	}
}
