package manual

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A step is what a reader types at once. That of a console block has the output that the page shows.
type step struct {
	command string
	shown   []string
	console bool
}

var block = regexp.MustCompile("(?ms)^```(sh|console)\n(.*?)^```")

// steps gives each sh block whole, and each "$ " line of a console block with the lines that continue it.
func steps(page string) (all []step) {
	for _, match := range block.FindAllStringSubmatch(page, -1) {
		if match[1] == "sh" {
			all = append(all, step{command: match[2]})
			continue
		}
		for line := range strings.Lines(match[2]) {
			if command, ok := strings.CutPrefix(line, "$ "); ok {
				all = append(all, step{command: command, console: true})
			} else if last := &all[len(all)-1]; strings.HasSuffix(last.command, "\\\n") || strings.Count(last.command, "'")%2 == 1 {
				last.command += line
			} else {
				last.shown = append(last.shown, line)
			}
		}
	}
	return all
}

// varying is what differs from one demo to the next: a pod's suffix, an id, an age and a port.
var varying = regexp.MustCompile(`-[a-z0-9]{8,10}-[a-z0-9]{5}\b|\b[a-z2-7]{16}\b|\b[a-z2-7]{12}\b|\b(\d+m)?\d+s\b|\b\d+m\b|127\.0\.0\.1:\d+`)

func normalized(text string) string {
	var lines []string
	for line := range strings.Lines(varying.ReplaceAllString(text, "_")) {
		if fields := strings.Fields(line); len(fields) > 0 {
			lines = append(lines, strings.Join(fields, " ")+"\n")
		}
	}
	return strings.Join(lines, "")
}

// shows reports whether the output is the one shown. There, "..." stands for any lines, or within a line for any part of it.
func (s step) shows(output string) bool {
	var shown, printed any
	if json.Unmarshal([]byte(strings.Join(s.shown, "")), &shown) == nil {
		return json.Unmarshal([]byte(output), &printed) == nil && isPartOf(shown, printed)
	}
	pattern := "^"
	for line := range strings.Lines(normalized(strings.Join(s.shown, ""))) {
		if line == "...\n" {
			pattern += `(?:.*\n)*`
		} else {
			pattern += strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, ".*")
		}
	}
	return regexp.MustCompile(pattern + "$").MatchString(normalized(output))
}

// isPartOf compares JSON that a page has shortened: it may leave out fields and items, but an empty list is empty.
func isPartOf(shown, whole any) bool {
	switch shown := shown.(type) {
	case map[string]any:
		fields, _ := whole.(map[string]any)
		for name, value := range shown {
			if !isPartOf(value, fields[name]) {
				return false
			}
		}
		return fields != nil
	case []any:
		items, isList := whole.([]any)
		absent := func(item any) bool {
			return !slices.ContainsFunc(items, func(other any) bool { return isPartOf(item, other) })
		}
		return isList && (len(shown) > 0 || len(items) == 0) && !slices.ContainsFunc(shown, absent)
	}
	return shown == whole || shown == "..." && whole != nil
}

func TestAShortenedReplyMustBeTrue(t *testing.T) {
	page := step{shown: []string{`{"a": [{"b": 1}], "c": [], "d": "..."}`}}
	for output, want := range map[string]bool{
		`{"a": [{"b": 2}, {"b": 1, "e": 0}], "c": [], "d": "x", "f": 1}`: true,
		`{"a": [{"b": 2}], "c": [], "d": "x"}`:                           false,
		`{"a": [{"b": 1}], "c": [1], "d": "x"}`:                          false,
		`{"a": [{"b": 1}], "c": []}`:                                     false,
		`curl: (7) Failed to connect`:                                    false,
	} {
		if got := page.shows(output); got != want {
			t.Errorf("%s is taken as shown: %t", output, got)
		}
	}
}

func TestOutputIsComparedLineByLine(t *testing.T) {
	page := steps("```sh\na\nb\n```\n```yaml\nc\n```\n```console\n$ d \\\n  e\nNAME   AGE\n...\nweb-5d9c7b8f6-x2k9q  2s ...\n```\n")
	if !slices.EqualFunc(page, []string{"a\nb\n", "d \\\n  e\n"}, func(s step, command string) bool { return s.command == command }) {
		t.Fatalf("the steps are %+v", page)
	}
	for output, want := range map[string]bool{
		"NAME AGE\nweb-7f6c9d8b5-abcd2 1m4s old\n":       true,
		"NAME AGE\na\nb\n\nweb-7f6c9d8b5-abcd2 9s old\n": true,
		"NAME AGE\ndb-7f6c9d8b5-abcd2 9s old\n":          false,
		"oops\nNAME AGE\nweb-7f6c9d8b5-abcd2 9s old\n":   false,
		"NAME AGE\nweb-7f6c9d8b5-abcd2 9s old\noops\n":   false,
	} {
		if got := page[1].shows(output); got != want {
			t.Errorf("%q is taken as shown: %t", output, got)
		}
	}
}
