//go:build unix

package fetch

import (
	"os/exec"
	"syscall"
)

// killWithChildren reaches the program behind a wrapper, such as the one that npm installs for Deno.
func killWithChildren(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
}
