package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// patience bounds every wait. It is generous because test machines are often overloaded.
const patience = 3 * time.Minute

// A Process is a child that does not outlive this program.
type Process struct {
	cmd    *exec.Cmd
	log    string
	exited chan struct{}
}

// Spawn starts cmd. Whichever of its outputs has no destination is appended to the file at logPath.
func Spawn(cmd *exec.Cmd, logPath string) (*Process, error) {
	log, err := os.OpenFile(logPath, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	if cmd.Stdout == nil {
		cmd.Stdout = log
	}
	if cmd.Stderr == nil {
		cmd.Stderr = log
	}
	cmd.SysProcAttr = childAttributes()

	p := &Process{cmd: cmd, log: logPath, exited: make(chan struct{})}
	started := make(chan error)
	go func() {
		// Linux kills the child when the thread that forked it ends, so that thread has to stay.
		runtime.LockOSThread()
		defer close(p.exited)
		started <- cmd.Start()
		_ = cmd.Wait()
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

// PID is the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Signal sends the process a signal.
func (p *Process) Signal(signal os.Signal) error { return p.cmd.Process.Signal(signal) }

// Kill ends the process without warning and waits until it is gone.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // fails only if it has ended already
	<-p.exited
}

// Exited is closed once the process has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// LogTail returns the last few thousand bytes of the process's log.
func (p *Process) LogTail() string {
	log, err := os.ReadFile(p.log)
	if err != nil {
		return err.Error()
	}
	return string(log[max(0, len(log)-4000):])
}

// Await is like the function Await, but gives up when the process ends, and quotes its log on failure.
func (p *Process) Await(check func() error) error {
	if err := await(p.exited, check); err != nil {
		return fmt.Errorf("%s is not ready: %w\n%s", filepath.Base(p.cmd.Path), err, p.LogTail())
	}
	return nil
}

// Await calls check until it returns nil. After a few minutes it gives up and returns check's last error.
func Await(check func() error) error { return await(nil, check) }

// AwaitContext is like Await, but also gives up when ctx ends.
func AwaitContext(ctx context.Context, check func() error) error { return await(ctx.Done(), check) }

func await(abort <-chan struct{}, check func() error) error {
	deadline := time.After(patience)
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, 250*time.Millisecond) {
		err := check()
		if err == nil {
			return nil
		}
		select {
		case <-time.After(pause):
		case <-abort:
			return fmt.Errorf("gave up waiting: %w", err)
		case <-deadline:
			return fmt.Errorf("still after %s: %w", patience, err)
		}
	}
}

// Output runs a command to its end and returns what it printed, trimmed. An error quotes its complaints.
func Output(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s%s", cmd, err, stdout, &stderr)
	}
	return strings.TrimSpace(string(stdout)), nil
}
