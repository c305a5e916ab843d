package sandbox

import "syscall"

// childAttributes has the kernel kill the child with its parent, and keeps the terminal's Ctrl-C for
// the parent, which stops its children in order.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
}
