package cli

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"github.com/duke-git/lancet/v2/slice"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/term"
	"k8s.io/cli-runtime/pkg/printers"
)

// A colour is a terminal's code for one. All have two digits, so that they widen a table's cells alike.
type colour string

const (
	plain  colour = "39"
	bold   colour = "01"
	red    colour = "31"
	green  colour = "32"
	yellow colour = "33"
	cyan   colour = "36"
)

// painted is text that has a colour on a terminal.
type painted struct {
	colour colour
	text   any
}

func paint(c colour, text any) painted { return painted{c, text} }

// A printer writes for people. It makes every argument harmless. Flush reports the first failure to write.
type printer struct {
	*bufio.Writer
	coloured bool
}

func newPrinter(out io.Writer) *printer {
	_, onTerminal := terminalOf(out)
	return &printer{bufio.NewWriter(out), onTerminal && printers.AllowsColorOutput(out)}
}

func terminalOf(stream any) (fd int, ok bool) {
	file, ok := stream.(*os.File)
	if !ok {
		return 0, false
	}
	return int(file.Fd()), term.IsTerminal(int(file.Fd()))
}

// line takes %s for every argument.
func (p *printer) line(format string, args ...any) {
	words := make([]any, len(args))
	for i, arg := range args {
		words[i] = p.word(arg)
	}
	_, _ = p.WriteString(fmt.Sprintf(format, words...) + "\n")
}

func (p *printer) word(value any) string {
	v, isPainted := value.(painted)
	switch {
	case !isPainted:
		return harmless(fmt.Sprint(value))
	case !p.coloured:
		return p.word(v.text)
	}
	return "\x1b[" + string(v.colour) + "m" + p.word(v.text) + "\x1b[0m"
}

// table aligns rows under a header, whose titles are separated by spaces. With no rows it prints nothing.
func (p *printer) table(header string, rows [][]any) {
	if len(rows) == 0 {
		return
	}
	var titles []any
	for title := range strings.FieldsSeq(header) {
		titles = append(titles, paint(bold, title))
	}
	p.columns(append([][]any{titles}, rows...))
}

// namespacedTable is a table whose rows begin with a namespace, which is shown only if it is wanted.
func (p *printer) namespacedTable(wanted bool, header string, rows [][]any) {
	if wanted {
		p.table("NAMESPACE "+header, rows)
	} else {
		p.table(header, slice.Map(rows, func(_ int, row []any) []any { return row[1:] }))
	}
}

// columns aligns rows.
func (p *printer) columns(rows [][]any) {
	var aligned strings.Builder
	tabs := printers.GetNewTabWriter(&aligned)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			if _, isPainted := cell.(painted); !isPainted {
				cell = paint(plain, cell)
			}
			cells[i] = p.word(cell)
		}
		_, _ = fmt.Fprintln(tabs, strings.Join(cells, "\t"))
	}
	_ = tabs.Flush() // a strings.Builder takes everything
	for line := range strings.Lines(aligned.String()) {
		_, _ = p.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
}

func (p *printer) json(data jsontext.Value) {
	data = data.Clone()
	_ = data.Indent(jsontext.WithIndent("  ")) // it has been decoded, so it is valid
	_, _ = p.Write(append(data, '\n'))
}

// harmless spells out the characters with which a cluster's text could move the cursor, or forge or reorder a line.
func harmless(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// harmlessLines is harmless for a message of several lines.
func harmlessLines(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	for i, line := range lines {
		lines[i] = harmless(strings.ReplaceAll(line, "\t", "  "))
	}
	return strings.Join(lines, "\n")
}

// counted words a count of things whose plural ends in s.
func counted(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}
