package karmada

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"berth/test/sandbox"
)

const (
	module      = "github.com/karmada-io/karmada"
	toolsModule = "test/karmada/programs"
)

// Programs returns the directory that holds Karmada's programs, which are built once for each user.
// Beside it are the CRDs and the webhook configuration of the same release.
func Programs() (string, error) { return programs() }

var programs = sync.OnceValues(func() (string, error) {
	version, err := sandbox.Go(toolsModule, "list", "-m", "-f", "{{.Version}}", module)
	if err != nil {
		return "", err
	}
	return sandbox.Cached("karmada-"+version, func(dir string) error {
		fmt.Fprintf(os.Stderr, "Building Karmada %s from source into %s\nThis happens once and takes about 3 minutes.\n", version, dir)
		return build(dir)
	})
})

func build(dir string) error {
	// Nobody measures these programs, and without inlining they build much sooner.
	_, err := sandbox.Go(toolsModule, "build", "-gcflags=all=-l -dwarf=false", "-ldflags=-s -w", "-o", filepath.Join(dir, "bin")+"/", "tool")
	if err != nil {
		return err
	}
	source, err := sandbox.Go(toolsModule, "list", "-m", "-f", "{{.Dir}}", module)
	if err != nil {
		return err
	}
	if err := os.CopyFS(filepath.Join(dir, "crds"), os.DirFS(filepath.Join(source, "charts/karmada/_crds/bases"))); err != nil {
		return err
	}
	return os.CopyFS(filepath.Join(dir, "deploy"), os.DirFS(filepath.Join(source, "artifacts/deploy")))
}
