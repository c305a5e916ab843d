// Package manual runs the commands of the manual as a reader would, on the clusters of make demo, and checks its links.
package manual

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"berth/test/demo/world"
	"berth/test/harness"
	"berth/test/sandbox"
)

func TestTheCommandsOfAPagePrintWhatItShows(t *testing.T) {
	// The sections are those from one heading to another. The rest of such a page needs more than the demo has.
	for page, sections := range map[string]string{
		"README.md":                           `(?s)## Try it.*?\n## `,
		"docs/guides/fix-a-pending-pod.md":    `(?s).*`,
		"docs/guides/retire-a-pool.md":        `(?s).*`,
		"docs/guides/lose-a-zone.md":          `(?s).*`,
		"docs/guides/check-a-pull-request.md": `(?s).*?\n## In CI`,
		"docs/api.md":                         `(?s).*`,
		"docs/preview.md":                     `(?s).*?\n## The rollout`,
	} {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(filepath.Join(root, page))
			must(t, err)
			all := steps(regexp.MustCompile(sections).FindString(string(text)))
			if len(all) == 0 {
				t.Fatal("the page has no commands")
			}
			for i, result := range run(t, all) {
				s := all[i]
				// Status 1 is an answer, such as a zone that cannot be lost. The output must then be shown.
				if result.status != "0" && (result.status != "1" || !s.console) || s.console && !s.shows(result.output) {
					t.Errorf("$ %sends with status %s, and prints:\n%s\nThe page shows:\n%s", s.command, result.status, result.output, strings.Join(s.shown, ""))
				}
			}
		})
	}
}

const root = "../.."

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type result struct{ output, status string }

// run types the steps into one shell, with the variables that a fresh demo prints.
func run(t *testing.T, all []step) []result {
	t.Helper()
	var script strings.Builder
	for _, s := range all {
		fmt.Fprintf(&script, "(exit $last_status)\n%slast_status=$?; printf '\\037%%d\\036' $last_status\n", s.command)
	}
	env := startDemo(t)
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
	defer cancel()
	shell := exec.CommandContext(ctx, "bash", "-o", "pipefail", "-c", script.String())
	shell.Dir, shell.Env, shell.WaitDelay = t.TempDir(), env, time.Second
	printed, err := shell.CombinedOutput()
	var results []result
	for part := range strings.SplitSeq(string(printed), "\x1e") {
		if output, status, ok := strings.Cut(part, "\x1f"); ok {
			results = append(results, result{output, status})
		}
	}
	if len(results) != len(all) {
		t.Fatalf("the shell ended after %d of %d steps (%v):\n%s", len(results), len(all), err, printed)
	}
	return results
}

func startDemo(t *testing.T) (env []string) {
	t.Helper()
	w, err := world.Start(t.Context())
	must(t, err)
	t.Cleanup(w.Stop)
	kubeconfig := w.Staging.Path("demo.kubeconfig")
	must(t, sandbox.WriteKubeconfig(kubeconfig, w.Contexts()))
	berth, err := harness.Start(harness.Options{Kubeconfigs: []string{kubeconfig}})
	must(t, err)
	t.Cleanup(berth.Stop)
	program, err := harness.Program()
	must(t, err)
	bin := t.TempDir()
	must(t, os.Symlink(program, filepath.Join(bin, "berth")))
	return []string{
		"HOME=" + t.TempDir(), "BERTH=" + berth.URL, "TOKEN=" + berth.Bearer, "KUBECONFIG=" + kubeconfig, "GORACE=" + os.Getenv("GORACE"),
		"PATH=" + bin + ":" + filepath.Dir(w.Staging.Program("kubectl")) + ":" + os.Getenv("PATH"),
	}
}
