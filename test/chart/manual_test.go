package chart

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

type codeBlock struct{ language, text string }

var (
	fenced      = regexp.MustCompile("(?s)```(\\w*)\n(.*?)```")
	nextHeading = regexp.MustCompile(`\n##+ `)
)

// codeBlocks are the examples of one section of a page in docs.
func codeBlocks(t *testing.T, page, heading string) (blocks []codeBlock) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", "..", "docs", page))
	must(t, err)
	_, rest, _ := strings.Cut(string(text), "\n"+heading+"\n")
	for _, match := range fenced.FindAllStringSubmatch(nextHeading.Split(rest, 2)[0], -1) {
		blocks = append(blocks, codeBlock{match[1], match[2]})
	}
	if blocks == nil {
		t.Fatalf("%s has no example under %q", page, heading)
	}
	return blocks
}
