//go:build unix

package worker

import (
	"bytes"
	"fmt"
	"os"
	"runtime"
	"syscall"
	"time"
)

func cpuTime() time.Duration {
	var used syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &used) // fails only for bad arguments
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}

// residentBytes includes tree-sitter's memory, which Go's own statistics leave out.
func residentBytes() int {
	if runtime.GOOS == "linux" {
		// Linux starts a process's peak at its parent's, so the peak says nothing here.
		statm, _ := os.ReadFile("/proc/self/statm")
		var size, resident, shared int
		_, _ = fmt.Fscan(bytes.NewReader(statm), &size, &resident, &shared)
		return (resident - shared) * os.Getpagesize()
	}
	var used syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &used)
	return int(used.Maxrss)
}
