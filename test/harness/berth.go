// Package harness runs real berth processes and calls them over HTTP, for end-to-end tests and benchmarks.
package harness

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"

	"berth/test/sandbox"
)

// secret is shared by the processes of one test run, as replicas share theirs.
var secret = rand.Text() + rand.Text()

// Program builds berth from this checkout, once, and returns its path.
var Program = sync.OnceValues(func() (string, error) {
	root, err := sandbox.Go(".", "list", "-m", "-f", "{{.Dir}}")
	if err != nil {
		return "", err
	}
	// The go command links nothing if the file is up to date.
	path := filepath.Join(root, "bin", "berth")
	if Race() {
		path += "-race"
	}
	_, err = sandbox.Go(".", "build", fmt.Sprint("-race=", Race()), "-o", path, ".")
	return path, err
})

// Race reports whether this program has the race detector. The berth that it builds then has it too.
func Race() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// Options say how to start berth serve.
type Options struct {
	// Program defaults to that of this checkout.
	Program     string
	Kubeconfigs []string
	// Config is the text of a config file.
	Config string
	// Args are added to the command line, and Env to the environment.
	Args, Env []string
	// StateHome is a folder for the records, which replicas share. The default is one of this Berth's own.
	StateHome string
	// Address defaults to a free loopback port.
	Address string
	// TokenFlags are those of berth token, for the token of the Berth's own Client.
	TokenFlags []string
}

// A Berth is a running berth serve. By default its Client acts as the kubeconfig.
type Berth struct {
	*Client
	*sandbox.Process
	// Dir holds berth.log and berth.yaml. Stop removes it.
	Dir string
	// Env is added to the environment of its commands.
	Env []string

	program string
}

// Command prepares a berth command that has this run's signing key.
func Command(args ...string) (*exec.Cmd, error) {
	program, err := Program()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(program, args...)
	cmd.Env = append(os.Environ(), "BERTH_JWT_SECRET="+secret)
	return cmd, nil
}

// Start runs berth serve and returns when it listens.
func Start(options Options) (*Berth, error) {
	dir, err := os.MkdirTemp("", "berth-")
	if err != nil {
		return nil, err
	}
	b := &Berth{Dir: dir, program: options.Program, Env: append([]string{"XDG_STATE_HOME=" + cmp.Or(options.StateHome, dir)}, options.Env...)}
	if options.Address == "" {
		options.Address = sandbox.Loopback(sandbox.FreePort())
	}
	args := append([]string{"serve", "--listen", options.Address}, options.Args...)
	for _, kubeconfig := range options.Kubeconfigs {
		args = append(args, "--kubeconfig", kubeconfig)
	}
	if options.Config != "" {
		if err := os.WriteFile(b.ConfigFile(), []byte(options.Config), 0o600); err != nil {
			return nil, err
		}
		args = append(args, "--config", b.ConfigFile())
	}
	token, err := b.Token(options.TokenFlags...)
	if err != nil {
		return nil, err
	}
	b.Client = &Client{URL: "http://" + options.Address, Bearer: token}
	cmd, err := b.command(args...)
	if err != nil {
		return nil, err
	}
	if b.Process, err = sandbox.Spawn(cmd, b.logFile()); err != nil {
		return nil, err
	}
	return b, b.Await(func() error { return sandbox.Listening(options.Address) })
}

func (b *Berth) command(args ...string) (*exec.Cmd, error) {
	cmd, err := Command(args...)
	if err == nil {
		cmd.Path, cmd.Env = cmp.Or(b.program, cmd.Path), append(cmd.Env, b.Env...)
	}
	return cmd, err
}

// Token runs berth token with these flags.
func (b *Berth) Token(flags ...string) (string, error) {
	cmd, err := b.command(append([]string{"token"}, flags...)...)
	if err != nil {
		return "", err
	}
	return sandbox.Output(cmd)
}

// As returns a client that acts as a Kubernetes user. It panics if berth token refuses the names.
func (b *Berth) As(user string, groups ...string) *Client {
	flags := []string{"--user", user}
	for _, group := range groups {
		flags = append(flags, "--group", group)
	}
	token, err := b.Token(flags...)
	if err != nil {
		panic(fmt.Errorf("make a token for %q: %w", user, err))
	}
	return &Client{URL: b.URL, Bearer: token}
}

// ConfigFile is where Options.Config was written.
func (b *Berth) ConfigFile() string { return filepath.Join(b.Dir, "berth.yaml") }

func (b *Berth) logFile() string { return filepath.Join(b.Dir, "berth.log") }

// Log is all that the process has printed.
func (b *Berth) Log() string {
	text, _ := os.ReadFile(b.logFile()) // no file yet is no output yet
	return string(text)
}

// Stop kills the process and removes its files.
func (b *Berth) Stop() {
	b.Kill()
	_ = os.RemoveAll(b.Dir) // it is under the system's temporary folder
}
