package worker

import (
	"bufio"
	"errors"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

const (
	// maxStack is far more than 1,000 levels of nesting need, and less than Go's
	// default, so a file that parses here can be bundled in the parent.
	maxStack = 128 << 20

	// The exit codes of a worker that stops itself.
	exitOutOfTime   = 71
	exitOutOfMemory = 72
	exitLargeTree   = 73
	exitOrphaned    = 74

	smallFile     = 128 << 10
	watchInterval = 25 * time.Millisecond
)

// Serve parses files for a Pool until in ends. It ends the process when a file passes
// a limit, and when in ends during a parse, as it does if the parent is killed.
func Serve(in io.Reader, out io.Writer) error {
	debug.SetMaxStack(maxStack)
	debug.SetMemoryLimit(maxMemory * 13 / 16) // so that garbage does not count against a file
	requests, replies := bufio.NewReader(in), bufio.NewWriter(out)
	if _, err := io.WriteString(out, greeting); err != nil {
		return err
	}
	for {
		job, err := readJob(requests)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		// With so little in use, the collector would run every few files. A larger file's garbage counts against it.
		if len(job.Text) < smallFile {
			debug.SetGCPercent(1000)
		} else {
			debug.SetGCPercent(100)
		}
		if len(job.Text) > syntax.LargeFile {
			runtime.GOMAXPROCS(2) // one for the collector, and then for every other piece
		}
		if err := serve(job, requests, replies); err != nil {
			return err
		}
	}
}

func serve(job Job, requests *bufio.Reader, replies *bufio.Writer) error {
	start := cpuTime()
	var parsed, inputEnded atomic.Bool
	peeked := make(chan struct{})
	// Most files are done before this starts, and cost no thread.
	watcher := time.AfterFunc(watchInterval, func() {
		go func() {
			defer close(peeked)
			_, err := requests.Peek(1)
			inputEnded.Store(err != nil)
		}()
		watch(job, start, &parsed, &inputEnded)
	})
	var answer reply
	answer.tree, answer.failure = syntax.Parse(job.Name, job.Text)
	parsed.Store(true)
	if watcher.Stop() {
		close(peeked)
	} else {
		answer.bloated = residentBytes() > idleMemory // a quick parse cannot have taken much
	}
	if answer.tree != nil && Size(answer.tree) > job.Allowance.Tree {
		os.Exit(exitLargeTree)
	}
	if err := writeReply(replies, answer); err != nil {
		return err
	}
	<-peeked
	return nil
}

// watch ends the process if the parent goes, or the job passes a limit, before the file is parsed.
func watch(job Job, start time.Duration, parsed, inputEnded *atomic.Bool) {
	for range time.Tick(watchInterval) {
		switch {
		case parsed.Load():
			return
		case inputEnded.Load():
			os.Exit(exitOrphaned)
		case cpuTime()-start > cpuBudget(len(job.Text)):
			os.Exit(exitOutOfTime)
		case residentBytes() > job.Allowance.memory:
			os.Exit(exitOutOfMemory)
		}
	}
}
