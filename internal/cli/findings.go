package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"berth/internal/client"
	"berth/internal/findings"
	"berth/internal/problem"
)

// A threshold is the value of --fail-on: the least severity that fails a command.
type threshold string

func addFailOn(cmd *cobra.Command) *threshold {
	var t threshold
	addChoice(cmd, (*string)(&t), "fail-on", "", "Exit with status 1 for a finding of this severity or a worse one", "error", "warning", "info", "never")
	return &t
}

// judge gives errFailed if a finding reaches the threshold.
func (t threshold) judge(c findings.Counts) error {
	reaching := map[findings.Severity]int{findings.Error: c.Error, findings.Warning: c.Error + c.Warning, findings.Info: c.Error + c.Warning + c.Info}
	if reaching[findings.Severity(t)] > 0 {
		return errFailed
	}
	return nil
}

// printSARIF prints a route's findings as SARIF, and counts them.
func (s *session) printSARIF(r client.Request) (counts findings.Counts, err error) {
	r.Query.Set("format", formatSARIF)
	body, err := s.callRaw(r)
	if err != nil {
		return counts, err
	}
	var log struct {
		Runs []struct {
			Results []struct {
				Level string `json:"level"`
			} `json:"results"`
		} `json:"runs"`
	}
	if err := json.Unmarshal(body, &log); err != nil {
		return counts, fmt.Errorf("read Berth's SARIF: %w", err)
	}
	levels := map[string]int{}
	for _, run := range log.Runs {
		for _, result := range run.Results {
			levels[result.Level]++
		}
	}
	s.out.json(body)
	return findings.Counts{Error: levels["error"], Warning: levels["warning"], Info: levels["note"]}, nil
}

var severityColours = map[findings.Severity]colour{findings.Error: red, findings.Warning: yellow, findings.Info: cyan}

// countsInWords reads "2 errors, 1 warning", in the colour of the worst.
func countsInWords(c findings.Counts) painted {
	var parts []string
	worst := green
	if c.Info > 0 {
		parts, worst = append(parts, counted(c.Info, "note")), cyan
	}
	if c.Warning > 0 {
		parts, worst = append(parts, counted(c.Warning, "warning")), yellow
	}
	if c.Error > 0 {
		parts, worst = append(parts, counted(c.Error, "error")), red
	}
	if len(parts) == 0 {
		return paint(worst, "No findings")
	}
	slices.Reverse(parts)
	return paint(worst, strings.Join(parts, ", "))
}

// printFinding prints a blank line, and a finding with its best fix. A place, such as FILE:LINE, goes before it.
func (p *printer) printFinding(place string, f findings.Finding) {
	if place != "" {
		place += ": "
	}
	object := joinParts(", template ", describe(f.Kind, f.Namespace, f.Name), f.Template)
	p.line("\n%s%s %s: %s", place, paint(severityColours[f.Severity], f.Severity), f.Code, paint(bold, object))
	p.line("  %s", f.Msg)
	if len(f.Fixes) > 0 {
		p.line("  Fix: %s", f.Fixes[0].Summary)
	}
}

// unseenCodes mean that whole clusters, or their nodes, were not seen.
var unseenCodes = []problem.Code{problem.PlacementUnknown, problem.ClusterDown, problem.LacksRights}

// reportUnseen warns of what a list of findings may lack. It gives an error where the list must not count as a pass.
func (s *session) reportUnseen(list *findings.List) error {
	var unseen []string
	report := func(cluster string, msg fmt.Stringer, fatal bool) {
		if cluster != "" {
			cluster += ": "
		}
		if fatal {
			unseen = append(unseen, harmless(cluster+msg.String()))
		} else {
			s.warn("%s%s", cluster, msg)
		}
	}
	for _, gap := range list.Gaps {
		report(gap.Cluster, gap.Msg, gap.Reason != problem.Forbidden)
	}
	for _, warning := range list.Warnings {
		report(warning.Cluster, warning.Msg, slices.Contains(unseenCodes, warning.Code))
	}
	if len(unseen) > 0 {
		return fmt.Errorf("not everything could be examined:\n  %s", strings.Join(unseen, "\n  "))
	}
	return nil
}
