package harness

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"berth/test/sandbox"
)

// firstRelease is the commit of Berth 0.1.0.
const firstRelease = "0b65044"

// FirstRelease builds Berth 0.1.0 from this clone's history, once, and gives its program and its source folder.
// It skips the test in a copy that has no such history.
func FirstRelease(t testing.TB) (program, source string) {
	t.Helper()
	root, err := sandbox.Go(".", "list", "-m", "-f", "{{.Dir}}")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := sandbox.Output(exec.Command("git", "-C", root, "cat-file", "-e", firstRelease)); err != nil {
		t.Skipf("the source of 0.1.0 is not in this clone: %v", err)
	}
	bin, err := sandbox.Cached("berth-0.1.0", func(dir string) error {
		if err := os.MkdirAll(dir, 0o750); err != nil {
			return err
		}
		build := exec.Command("sh", "-ec", `git -C "$0" archive "$1" | tar -x; go build -o bin/berth .`, root, firstRelease)
		build.Dir = dir
		_, err := sandbox.Output(build)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Join(bin, "berth"), filepath.Dir(bin)
}
