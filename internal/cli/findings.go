package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"berth/internal/client"
	"berth/internal/findings"
	"berth/internal/i18n"
	"berth/internal/inventory"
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

// printSARIF prints a route's findings as SARIF, and judges them as a list's would be.
func (s *session) printSARIF(r client.Request, failOn threshold) error {
	r.Query.Set("format", formatSARIF)
	body, err := s.callRaw(r)
	if err != nil {
		return err
	}
	type entry struct {
		Level   string `json:"level"`
		Message struct {
			Text i18n.Text `json:"text"`
		} `json:"message"`
	}
	var log struct {
		Runs [1]struct {
			Results     []entry `json:"results"`
			Invocations [1]struct {
				Notifications []entry `json:"toolExecutionNotifications"`
			} `json:"invocations"`
		} `json:"runs"`
	}
	if err := json.Unmarshal(body, &log); err != nil {
		return fmt.Errorf("read Berth's SARIF: %w", err)
	}
	s.out.json(body)
	levels := map[string]int{}
	for _, result := range log.Runs[0].Results {
		levels[result.Level]++
	}
	var remarks []remark
	for _, said := range log.Runs[0].Invocations[0].Notifications {
		remarks = append(remarks, remark{msg: said.Message.Text, unexamined: said.Level == "error"})
	}
	return cmp.Or(s.reportRemarks(remarks), failOn.judge(findings.Counts{Error: levels["error"], Warning: levels["warning"], Info: levels["note"]}))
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

// A remark says what a list of findings may lack. With unexamined, the list must not count as a pass.
type remark struct {
	cluster    string
	msg        i18n.Text
	unexamined bool
}

func (s *session) reportUnseen(list *findings.List) error {
	var remarks []remark
	refused := map[string][]inventory.Gap{}
	for _, gap := range list.Gaps {
		if gap.Unexamined() {
			remarks = append(remarks, remark{gap.Cluster, gap.Msg, true})
		} else {
			refused[gap.Cluster] = append(refused[gap.Cluster], gap.Gap)
		}
	}
	for _, cluster := range slices.Sorted(maps.Keys(refused)) {
		s.warnOfRefused(cluster, refused[cluster])
	}
	for _, warning := range list.Warnings {
		remarks = append(remarks, remark{warning.Cluster, warning.Msg, warning.Unexamined()})
	}
	return s.reportRemarks(remarks)
}

func (s *session) reportRemarks(remarks []remark) error {
	var unseen []string
	for _, r := range remarks {
		if words := joinParts(": ", r.cluster, r.msg.String()); r.unexamined {
			unseen = append(unseen, harmless(words))
		} else {
			s.warn("%s", words)
		}
	}
	if len(unseen) > 0 {
		return fmt.Errorf("not everything could be examined:\n  %s", strings.Join(unseen, "\n  "))
	}
	return nil
}
