package cli

import (
	"errors"
	"fmt"
	"slices"
)

// The exit statuses, beside 0.
const (
	// statusFailed is for a finding, a bad outcome, or a write that did not complete.
	statusFailed = 1
	// statusUnable is for work that Berth could not do.
	statusUnable = 2
)

// errFailed ends a command with statusFailed, after its output has said why.
var errFailed = failure{}

// A failure ends a command with statusFailed. Any other error ends it with statusUnable.
type failure struct{ why string }

func (f failure) Error() string { return f.why }

func failed(format string, args ...any) error { return failure{fmt.Sprintf(format, args...)} }

// serverCommands end with statusFailed on every error.
var serverCommands = []string{"serve", "token", "doctor", "hash-password"}

// Main runs the command line, and gives its exit status.
func Main() int {
	cmd, err := Root().ExecuteC()
	if err == nil {
		return 0
	}
	if err.Error() != "" {
		cmd.PrintErrln("Error:", harmlessLines(err.Error()))
	}
	if _, ok := errors.AsType[failure](err); ok || slices.Contains(serverCommands, cmd.Name()) {
		return statusFailed
	}
	return statusUnable
}
