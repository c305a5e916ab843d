//go:build !linux

package sandbox

import "syscall"

// childAttributes leaves the child in its parent's process group, where at least Ctrl-C reaches it.
func childAttributes() *syscall.SysProcAttr { return nil }
