//go:build !linux

package mcpserver

import (
	"errors"
	"os"
	"runtime"
	"strconv"
	"syscall"
)

// findClient names the process that started this server. A later process with the same id inherits its taint, which errs on the safe side.
func findClient() (string, error) {
	if runtime.GOOS == "windows" { // it has no ps, and no npm package
		return strconv.Itoa(os.Getppid()), nil
	}
	return firstNonLauncher(strconv.Itoa(os.Getppid()))
}

func hasEnded(client string) bool {
	pid, err := strconv.Atoi(client)
	if err != nil {
		return false
	}
	process, err := os.FindProcess(pid)
	return err != nil || errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}
