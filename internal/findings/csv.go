package findings

import (
	"bytes"
	"encoding/csv"
	"strings"
	"unicode"

	"berth/internal/i18n"
)

// unknownSeverity marks the lines that say what could not be seen, so that a short file is never taken for a clean cluster.
const unknownSeverity = "unknown"

// CSV writes the rows, and then the gaps and warnings.
func (l *List) CSV(cluster string, lang i18n.Language) []byte {
	var out bytes.Buffer
	if lang.Base() != i18n.English {
		out.WriteString("\ufeff") // without it, Excel does not read UTF-8
	}
	w := csv.NewWriter(&out)
	w.UseCRLF = true
	line := func(in string, cells ...string) {
		if in == "" {
			in = cluster
		}
		cells = append([]string{in}, cells...)
		for i := range cells {
			cells[i] = asText(cells[i])
		}
		_ = w.Write(cells) // a buffer takes all
	}
	line("cluster", "group", "version", "kind", "ns", "name", "template", "code", "severity", "msg", "fix")
	for _, f := range l.Rows {
		fix := ""
		if len(f.Fixes) > 0 {
			fix = f.Fixes[0].Summary.In(lang)
		}
		line(f.Cluster, f.Group, f.Version, f.Kind, f.Namespace, f.Name, f.Template, string(f.Code), string(f.Severity), f.Msg.In(lang), fix)
	}
	for _, gap := range l.Gaps {
		line(gap.Cluster, gap.Group, "", gap.Kind, "", "", "", string(gap.Reason), unknownSeverity, gap.Msg.In(lang), "")
	}
	for _, warning := range l.Warnings {
		line(warning.Cluster, "", "", "", "", "", "", string(warning.Code), unknownSeverity, warning.Msg.In(lang), "")
	}
	w.Flush()
	return out.Bytes()
}

// asText puts an apostrophe before what a spreadsheet would take for a formula.
func asText(cell string) string {
	if strings.IndexAny(strings.TrimLeftFunc(cell, unicode.IsSpace), "=+-@＝＋－＠") == 0 || strings.IndexAny(cell, "\t\r\n") == 0 {
		return "'" + cell
	}
	return cell
}
