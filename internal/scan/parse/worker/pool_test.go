package worker

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// endless takes esbuild longer than any limit.
var endless = Job{Name: "a.ts", Text: strings.Repeat("x?(b):c=>", 40) + "1", Allowance: Most()}

func TestMain(m *testing.M) {
	if len(os.Args) != 2 || os.Args[1] != "worker" {
		os.Exit(m.Run())
	}
	_ = Serve(os.Stdin, os.Stdout)
}

func testPool(t *testing.T) *Pool {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	pool := newPool([]string{self, "worker"}, 2)
	t.Cleanup(pool.Close)
	return pool
}

// The system closes a killed parent's end of the pipe.
func TestAWorkerEndsInMidParseWhenItsInputDoes(t *testing.T) {
	worker, err := start(t.Context(), testPool(t).command)
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(writeJob(worker.requests, endless), worker.input.Close()); err != nil {
		t.Fatal(err)
	}
	_, _ = readReply(worker.replies)
	if end := worker.stop(); end.code != exitOrphaned {
		t.Errorf("it ended with %s", end)
	}
}

// cancelling cancels a parse when the worker is sent its job.
type cancelling struct {
	to     *os.File
	cancel func()
}

func (c cancelling) Write(data []byte) (int, error) {
	defer c.cancel()
	return c.to.Write(data)
}

func TestCancellingAParseKillsItsWorker(t *testing.T) {
	pool := testPool(t)
	worker, err := start(t.Context(), pool.command)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	worker.requests.Reset(cancelling{worker.input.(*os.File), cancel})
	pool.idle <- worker
	_, err = pool.Parse(ctx, Job{Name: endless.Name, Text: endless.Text, Allowance: Likely(0)})
	code := worker.command.ProcessState.ExitCode()
	if !errors.Is(err, context.Canceled) || code == exitOutOfTime || pool.turns.memory != maxMemory {
		t.Errorf("got %v and exit code %d, with %d bytes free", err, code, pool.turns.memory)
	}
}

func TestOnlyTheLargestAllowanceGivesAVerdict(t *testing.T) {
	pool := testPool(t)
	for name, job := range map[string]Job{
		"memory": {Name: "a.ts", Text: endless.Text, Allowance: Allowance{Most().Tree, 1}},
		"tree":   {Name: "a.ts", Text: "x;", Allowance: Allowance{1, baseMemory}},
	} {
		if _, err := pool.Parse(t.Context(), job); !errors.Is(err, ErrNeedsMore) {
			t.Errorf("with too little for its %s: %v", name, err)
		}
	}
	for _, code := range []int{exitOutOfMemory, exitLargeTree} {
		if _, verdict := errors.AsType[*source.Fault](blame(ending{code: code}, Job{Allowance: Most()})); !verdict {
			t.Errorf("exit code %d gave no verdict", code)
		}
	}
}

func TestIdleWorkersHoldLittle(t *testing.T) {
	pool := testPool(t)
	parse := func(text string, memory, wantIdle int) {
		t.Helper()
		job := Job{Name: "a.ts", Text: text, Allowance: Allowance{Most().Tree, memory}}
		if _, err := pool.Parse(t.Context(), job); err != nil || len(pool.idle) != wantIdle {
			t.Errorf("%v, and %d idle workers", err, len(pool.idle))
		}
	}
	parse("x", baseMemory, 1)
	other, err := start(t.Context(), pool.command)
	if err != nil {
		t.Fatal(err)
	}
	pool.idle <- other
	parse("x", maxMemory-1, 1) // which leaves no room for the other
	parse("x = ["+strings.Repeat("a,", 150_000)+"]"+strings.Repeat(" ", 1_500_000), maxMemory-1, 0)
}
