package i18n

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"berth/configs"
)

// formatArgument says which argument of each function is a format that reaches T.
var formatArgument = map[string]int{"i18n.T": 0, "problem.New": 1, "problem.Warn": 1, "problem.InField": 2}

// sentences holds formats, and the inputs that refusals blame.
type sentences struct {
	formats map[string]bool
	fields  []string
}

// sourceSentences finds every sentence in the product's source and in the catalogue of kinds.
func sourceSentences(t *testing.T) *sentences {
	t.Helper()
	found := &sentences{formats: map[string]bool{}}
	err := filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err == nil {
			collectCalls(t, file, found)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	var kinds any
	if err := yaml.Unmarshal(configs.Kinds, &kinds); err != nil {
		t.Fatal(err)
	}
	collectSentences(kinds, false, found.formats)
	return found
}

// formatsInUse adds the UI's wordings to the source's.
func formatsInUse(t *testing.T) map[string]bool {
	t.Helper()
	formats := sourceSentences(t).formats
	for _, words := range slices.Concat(slices.Collect(maps.Values(clients().Formats)), slices.Collect(maps.Values(clients().Names))) {
		formats[words[UI]] = true
	}
	// One that is only punctuation may do without.
	maps.DeleteFunc(formats, func(format string, _ bool) bool {
		return chinese()[format] == "" && !strings.ContainsAny(verb.ReplaceAllString(format, ""), "aeiouy")
	})
	return formats
}

func collectCalls(t *testing.T, file *ast.File, found *sentences) {
	t.Helper()
	for node := range ast.Preorder(file) {
		call, ok := node.(*ast.CallExpr)
		if !ok {
			continue
		}
		selector, ok := call.Fun.(*ast.SelectorExpr)
		if own, isName := call.Fun.(*ast.Ident); isName && file.Name.Name == "i18n" {
			selector, ok = &ast.SelectorExpr{X: file.Name, Sel: own}, true
		}
		if !ok {
			continue
		}
		index, takesFormat := formatArgument[fmt.Sprint(selector.X, ".", selector.Sel)]
		if !takesFormat || file.Name.Name == "problem" {
			continue
		}
		if selector.Sel.Name == "InField" {
			if field, ok := literal(call.Args[1]); ok {
				found.fields = append(found.fields, field)
			}
		}
		if format, ok := literal(call.Args[index]); ok {
			found.formats[format] = true
		} else {
			t.Errorf("package %s calls %s with a format that is not a literal", file.Name, selector.Sel)
		}
	}
}

func literal(expression ast.Expr) (string, bool) {
	switch expression := expression.(type) {
	case *ast.BasicLit:
		text, err := strconv.Unquote(expression.Value)
		return text, err == nil
	case *ast.BinaryExpr:
		left, leftOK := literal(expression.X)
		right, rightOK := literal(expression.Y)
		return left + right, leftOK && rightOK
	}
	return "", false
}

func collectSentences(node any, isSentence bool, formats map[string]bool) {
	switch node := node.(type) {
	case string:
		if isSentence {
			formats[FromData(node).format] = true
		}
	case []any:
		for _, item := range node {
			collectSentences(item, false, formats)
		}
	case map[string]any:
		for key, value := range node {
			collectSentences(value, isSentence || key == "msg" || key == "hint" || key == "note" || key == "cautions", formats)
		}
	}
}

var verb = regexp.MustCompile(`%(\.\d+)?(\[(\d+)\])?([a-z%])`)

// arguments says which verb a format applies to each argument.
func arguments(format string) map[int]string {
	verbs, next := map[int]string{}, 1
	for _, match := range verb.FindAllStringSubmatch(format, -1) {
		if match[3] != "" {
			next, _ = strconv.Atoi(match[3])
		}
		if match[4] != "%" {
			verbs[next] = match[1] + match[4]
			next++
		}
	}
	return verbs
}

func TestEverySentenceHasItsChinese(t *testing.T) {
	formats := formatsInUse(t)
	for _, format := range slices.Sorted(maps.Keys(formats)) {
		translated, ok := chinese()[format]
		if !ok {
			t.Errorf("zh-CN/ lacks %q", format)
		} else if !maps.Equal(arguments(format), arguments(translated)) {
			t.Errorf("%q takes other arguments than %q", translated, format)
		}
	}
	for format := range chinese() {
		if !formats[format] {
			t.Errorf("zh-CN/ has %q, which nothing uses", format)
		}
	}
}

func TestOnlyBerthsOwnWordsAreTranslated(t *testing.T) {
	text := T("%s: %s, %s", "is required", T("is required"), Raw("is required"))
	if got, want := text.In(Chinese), "is required: "+chinese()["is required"]+", is required"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := FromData("at most 100% of %s", "them").String(); got != "at most 100% of them" {
		t.Errorf("got %q", got)
	}
}
