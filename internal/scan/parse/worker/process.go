package worker

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"
)

// process is a worker, as its pool sees it.
type process struct {
	command  *exec.Cmd
	input    io.Closer
	requests *bufio.Writer
	replies  *bufio.Reader
	stderr   head
}

func start(ctx context.Context, arguments []string) (*process, error) {
	command := exec.Command(arguments[0], arguments[1:]...)
	// There is a worker for each core, and esbuild's goroutines hand over fastest on one thread.
	command.Env = append(command.Environ(), "GOMAXPROCS=1")
	command.WaitDelay = time.Second // a wrapper's child may still hold stderr
	worker := &process{command: command}
	command.Stderr = &worker.stderr
	in, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := command.StdoutPipe()
	if err != nil {
		_, _ = in.Close(), command.Stdin.(io.Closer).Close()
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	worker.input, worker.requests, worker.replies = in, bufio.NewWriter(in), bufio.NewReader(out)
	defer context.AfterFunc(ctx, worker.kill)()
	heard := make([]byte, len(greeting))
	if _, err := io.ReadFull(worker.replies, heard); err != nil {
		return nil, fmt.Errorf("it ended before it called analyzer.ServeWorker (%s)", worker.stop())
	} else if string(heard) != greeting {
		worker.stop()
		return nil, errors.New("it does not call analyzer.ServeWorker of this version")
	}
	return worker, nil
}

func (w *process) parse(job Job) (reply, error) {
	if err := writeJob(w.requests, job); err != nil {
		return reply{}, err
	}
	return readReply(w.replies)
}

// kill closes the input too, which reaches a worker that a wrapper started.
func (w *process) kill() { _, _ = w.command.Process.Kill(), w.input.Close() }

func (w *process) stop() ending {
	w.kill()
	_ = w.command.Wait()
	return ending{w.command.ProcessState.ExitCode(), w.command.ProcessState.String(), string(w.stderr)}
}

// ending is how a worker ended.
type ending struct {
	code           int
	status, stderr string
}

// overflowedStack reads Go's last words, since it exits with 2 when the machine has no memory or threads too.
func (e ending) overflowedStack() bool {
	return strings.Contains(e.stderr, "runtime: goroutine stack exceeds")
}

func (e ending) String() string {
	if line, _, _ := strings.Cut(strings.TrimSpace(e.stderr), "\n"); line != "" {
		return e.status + ": " + line
	}
	return e.status
}

// head keeps the start of what is written to it.
type head []byte

func (h *head) Write(data []byte) (int, error) {
	*h = append(*h, data[:min(len(data), 4096-len(*h))]...)
	return len(data), nil
}
