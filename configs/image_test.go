package configs_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// The image's build context names these files one by one, to keep an operator's own config file out.
func TestTheImageIsBuiltWithEveryEmbeddedFile(t *testing.T) {
	listed, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{join .EmbedFiles " "}}`).Output()
	embedded := strings.Fields(string(listed))
	if err != nil || len(embedded) == 0 {
		t.Fatalf("go list gave %q: %v", listed, err)
	}
	ignore, err := os.ReadFile("../.dockerignore")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range embedded {
		if line := "!configs/" + name; !slices.Contains(strings.Fields(string(ignore)), line) {
			t.Errorf(".dockerignore lacks %s", line)
		}
	}
}
