// Package benchmark_test times the real binary against its peers; docs/performance.md has the results.
package benchmark_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// contender is a command line and the exit code that shows it did its work.
type contender struct {
	name    string
	command []string
	exit    int
	// before, if set, prepares each run, and is not timed.
	before func()
}

func (c contender) run(b *testing.B, dir string, whileRunning func(pid int, done <-chan struct{})) time.Duration {
	if c.before != nil {
		c.before()
	}
	command := exec.Command(c.command[0], c.command[1:]...)
	// A DENO_DIR that cannot be made keeps `deno lint` from answering out of its cache.
	command.Dir, command.Env = dir, append(os.Environ(), "DENO_NO_UPDATE_CHECK=1", "DENO_DIR="+os.DevNull)
	start := time.Now()
	if err := command.Start(); err != nil {
		b.Fatal(err)
	}
	done := make(chan struct{})
	var elapsed time.Duration
	go func() {
		_ = command.Wait()
		elapsed = time.Since(start)
		close(done)
	}()
	whileRunning(command.Process.Pid, done)
	<-done
	if code := command.ProcessState.ExitCode(); code != c.exit {
		b.Fatalf("%s: exit status %d, want %d", c.name, code, c.exit)
	}
	return elapsed
}

func median[T time.Duration | int](values []T) float64 {
	slices.Sort(values)
	return float64(values[(len(values)-1)/2]+values[len(values)/2]) / 2
}

// compareTimes runs the contenders in turn, and reports each median and the first one's ratio to it. It returns the medians.
func compareTimes(b *testing.B, dir string, contenders ...contender) (medians []float64) {
	unwatched := func(int, <-chan struct{}) {}
	times := make([][]time.Duration, len(contenders))
	for _, c := range contenders {
		c.run(b, dir, unwatched) // warms the page cache
	}
	for b.Loop() {
		for i, c := range contenders {
			times[i] = append(times[i], c.run(b, dir, unwatched))
		}
	}
	b.ReportMetric(0, "ns/op")
	for i, c := range contenders {
		medians = append(medians, median(times[i]))
		b.ReportMetric(medians[i]/float64(time.Millisecond), "ms:"+c.name)
		if i > 0 {
			b.ReportMetric(medians[0]/medians[i], "time/"+c.name)
		}
	}
	return medians
}

// compareMemory does the same for memory, in runs of its own, since watching takes time.
func compareMemory(b *testing.B, dir string, contenders ...contender) {
	var first float64
	for i, c := range contenders {
		peak := median([]int{c.peakKiB(b, dir), c.peakKiB(b, dir), c.peakKiB(b, dir)})
		b.ReportMetric(peak*1024/1e6, "MB:"+c.name)
		if i == 0 {
			first = peak
		} else {
			b.ReportMetric(first/peak, "memory/"+c.name)
		}
	}
}

var residentKiB = regexp.MustCompile(`VmHWM:\s*(\d+)\s*kB\s*VmRSS:\s*(\d+)`)

// peakKiB is the most that the process and its children have resident at one time. One's own peak counts even between two looks.
func (c contender) peakKiB(b *testing.B, dir string) (peak int) {
	c.run(b, dir, func(pid int, done <-chan struct{}) {
		for {
			processes, together := []string{strconv.Itoa(pid)}, 0
			lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
			for _, list := range lists {
				children, _ := os.ReadFile(list)
				processes = append(processes, strings.Fields(string(children))...)
			}
			for _, process := range processes {
				status, _ := os.ReadFile("/proc/" + process + "/status")
				if match := residentKiB.FindStringSubmatch(string(status)); match != nil {
					highest, _ := strconv.Atoi(match[1])
					now, _ := strconv.Atoi(match[2])
					together += now
					peak = max(peak, highest, together)
				}
			}
			select {
			case <-done:
				return
			case <-time.After(2 * time.Millisecond):
			}
		}
	})
	return peak
}
