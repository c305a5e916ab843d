package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
)

// VersionEnv names the environment variable that picks the Kubernetes release: 1.34 or 1.37.
const VersionEnv = "BERTH_TEST_KUBERNETES"

const (
	packagedVersion = "1.34.3"
	sourceVersion   = "1.37.2" // as in test/controlplane/go.mod
)

// Programs returns the directory that holds etcd, kube-apiserver, kube-scheduler, kube-controller-manager
// and kubectl. They are fetched once for each user: 1.34 from conda-forge if micromamba is on PATH, and
// otherwise 1.37 built from source. VersionEnv overrides the choice.
func Programs() (string, error) { return programs() }

var programs = sync.OnceValues(func() (string, error) {
	_, noMamba := exec.LookPath("micromamba")
	switch version := os.Getenv(VersionEnv); {
	case version == "1.34", version == "" && noMamba == nil:
		return Cached("kubernetes-"+packagedVersion, installPackages)
	case version == "1.37", version == "":
		return Cached("kubernetes-"+sourceVersion, buildFromSource)
	default:
		return "", fmt.Errorf("%s is %q: use 1.34 (needs micromamba) or 1.37 (built from source)", VersionEnv, version)
	}
})

// Cached returns the bin directory of a named folder in the user's cache, after calling fill on the folder
// if no earlier call finished. Other processes that want the same folder wait meanwhile.
func Cached(name string, fill func(dir string) error) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "berth", name)
	lock, err := lockFile(dir + ".lock")
	if err != nil {
		return "", err
	}
	defer func() { _ = lock.Close() }()

	bin, marker := filepath.Join(dir, "bin"), filepath.Join(dir, "complete")
	if _, err := os.Stat(marker); err == nil {
		return bin, nil
	}
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	if err := fill(dir); err != nil {
		return "", fmt.Errorf("get %s: %w", name, err)
	}
	return bin, os.WriteFile(marker, nil, 0o600)
}

func lockFile(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return nil, err
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != nil {
		_ = file.Close()
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	return file, nil
}

func installPackages(dir string) error {
	fmt.Fprintf(os.Stderr, "Installing Kubernetes %s and etcd from conda-forge into %s\n", packagedVersion, dir)
	return Conda(dir, "kubernetes-server="+packagedVersion, "kubernetes-client="+packagedVersion, "etcd")
}

// Conda installs packages from conda-forge into a new folder, with micromamba.
func Conda(dir string, packages ...string) error {
	create := []string{"create", "--yes", "--quiet", "--prefix", dir, "--override-channels", "--channel", "conda-forge"}
	_, err := Output(exec.Command("micromamba", append(create, packages...)...))
	return err
}

func buildFromSource(dir string) error {
	fmt.Fprintf(os.Stderr, "Building Kubernetes %s and etcd from source into %s\n"+
		"This happens once and takes about 6 minutes. With micromamba on PATH they are downloaded in seconds instead.\n",
		sourceVersion, dir)
	ldflags := "-s -w"
	for _, pkg := range []string{"k8s.io/component-base/version", "k8s.io/client-go/pkg/version"} {
		ldflags += fmt.Sprintf(" -X %[1]s.gitVersion=v%[2]s -X %[1]s.gitMajor=1 -X %[1]s.gitMinor=%[3]s",
			pkg, sourceVersion, strings.Split(sourceVersion, ".")[1])
	}
	bin := filepath.Join(dir, "bin")
	if _, err := Go("test/controlplane", "build", "-gcflags=all=-dwarf=false", "-ldflags", ldflags, "-o", filepath.Join(bin, "controlplane"), "."); err != nil {
		return err
	}
	for _, name := range []string{"etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl"} {
		if err := os.Symlink("controlplane", filepath.Join(bin, name)); err != nil {
			return err
		}
	}
	return nil
}

// Go runs the go command in a directory given from the root of this repository, and returns its output.
func Go(dir string, args ...string) (string, error) {
	goMod, err := Output(exec.Command("go", "env", "GOMOD"))
	if err != nil {
		return "", err
	}
	cmd := exec.Command("go", args...)
	cmd.Dir = filepath.Join(filepath.Dir(goMod), dir)
	return Output(cmd)
}
