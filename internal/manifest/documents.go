package manifest

import (
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	yamlv3 "go.yaml.in/yaml/v3"
)

// A document is a part of a file that parses by itself.
type document struct {
	file, text string
	// line is the one of the file on which the text begins.
	line   int
	isJSON bool
	// template is the chart's file that Helm says it rendered the document from.
	template string
	// root is parsed only where the line of a field is asked for.
	root func() *yamlv3.Node
}

func (d document) part(text string, line int) *document {
	d.text, d.line = text, line
	d.root = sync.OnceValue(func() *yamlv3.Node {
		var root yamlv3.Node
		if yamlv3.Unmarshal([]byte(text), &root) != nil || len(root.Content) == 0 {
			return nil
		}
		return root.Content[0]
	})
	return &d
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "")

// documentsOf cuts a file at its markers, and a run of JSON values into each.
func documentsOf(file File) (all []*document) {
	text := file.Content
	if strings.Contains(text, "\r") || strings.Contains(text, "\ufeff") { // joined files have a mark each
		text = lineEnds.Replace(text)
	}
	current, start, offset, number := document{file: file.Name, line: 1}, 0, 0, 0
	for line := range strings.Lines(text) {
		if number++; isMarker(line) {
			all = append(all, current.part(text[start:offset], current.line).values()...)
			current, start = document{file: file.Name, line: number}, offset+len("---")
		} else if template, found := strings.CutPrefix(line, "# Source: "); found && current.template == "" {
			current.template = strings.TrimSpace(template)
		} else if strings.HasPrefix(line, "%YAML") {
			current.line, start = number+1, offset+len(line)
		}
		offset += len(line)
	}
	return append(all, current.part(text[start:], current.line).values()...)
}

func isMarker(line string) bool {
	return (strings.HasPrefix(line, "---") || strings.HasPrefix(line, "...")) && (len(line) == 3 || strings.ContainsRune(" \t\n#", rune(line[3])))
}

// values gives the JSON values that a document consists of, or else the document.
func (d *document) values() (all []*document) {
	rest, line := d.text, d.line
	if trimmed := strings.TrimSpace(rest); !strings.HasPrefix(trimmed, "{") && !strings.HasPrefix(trimmed, "[") {
		return []*document{d}
	}
	// A repeated name is found when the value is read.
	decoder := jsontext.NewDecoder(strings.NewReader(d.text), jsontext.AllowDuplicateNames(true))
	for strings.TrimSpace(rest) != "" {
		if decoder.SkipValue() != nil {
			if all == nil {
				return []*document{d} // YAML's flow style, or broken
			}
			return append(all, d.part(rest, line))
		}
		end := int(decoder.InputOffset())
		value := d.part(rest[:len(rest)-len(d.text[end:])], line)
		value.isJSON = true
		all, rest, line = append(all, value), d.text[end:], line+strings.Count(value.text, "\n")
	}
	return all
}

// items cuts a list as kubectl writes it into a document for each item, and one for the rest. Parsed whole, a dump of
// a large cluster takes one core and many times its size in memory.
func (d *document) items() (list *document, items []*document) {
	const key = "\nitems:\n"
	head, body, found := strings.Cut(d.text, key+"- ")
	if !found {
		return nil, nil
	}
	body, line := d.text[len(d.text)-len(body)-len("- "):], d.line+strings.Count(head+key, "\n")
	start, offset := 0, 0
	cut := func() {
		item := d.part(" "+body[start+1:offset], line)
		items, start, line = append(items, item), offset, line+strings.Count(item.text, "\n")
	}
	for text := range strings.Lines(body) {
		if isItem := strings.HasPrefix(text, "- "); isItem && offset > 0 {
			cut()
		} else if !isItem && !strings.ContainsRune(" \n#", rune(text[0])) {
			break
		}
		offset += len(text)
	}
	cut()
	return d.part(head+"\n"+body[offset:], d.line), items
}

// lineOf gives the line of the key or element at a path, or of the nearest one above it that the document has.
func (d *document) lineOf(path []any) int {
	node := d.root()
	if node == nil {
		return d.line + strings.Count(d.text[:len(d.text)-len(strings.TrimSpace(d.text))], "\n")
	}
	line := node.Line
	for _, step := range path {
		key, value := childOf(node, step)
		if value == nil {
			break
		}
		line, node = key.Line, value
	}
	return d.line + line - 1
}

func childOf(node *yamlv3.Node, step any) (key, value *yamlv3.Node) {
	if node.Kind == yamlv3.AliasNode {
		node = node.Alias
	}
	if index, isIndex := step.(int); isIndex && node.Kind == yamlv3.SequenceNode && index < len(node.Content) {
		return node.Content[index], node.Content[index]
	}
	for i := 0; node.Kind == yamlv3.MappingNode && i+1 < len(node.Content); i += 2 {
		if node.Content[i].Value == step {
			return node.Content[i], node.Content[i+1]
		}
	}
	return nil, nil
}
