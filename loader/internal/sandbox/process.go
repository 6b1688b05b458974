// Package sandbox runs one of the programs in guest/ in a Deno process, and talks to it.
//
// Plugin code shares its realm with the guest program, so nothing that the process sends is trusted.
package sandbox

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/loader/internal/egress"
)

const (
	bootTimeout = 2 * time.Minute
	// pipeDelay is how long a dead process's own children may keep its output open.
	pipeDelay = time.Second
	// runtimeBytes is allowed on top of Config.Memory, for Deno's own growth and V8's young generation.
	runtimeBytes = 96 << 20
)

// ErrStopped is why a process ended that did nothing wrong.
var ErrStopped = errors.New("the sandbox was shut down")

// Config describes a process.
type Config struct {
	// Deno is a path from FindDeno.
	Deno    string
	Program Program
	// Trusted gives the process every permission, and our environment.
	Trusted bool
	// Memory is the limit in bytes.
	Memory int64
	// RequestTimeout bounds each of the program's Requests.
	RequestTimeout time.Duration
	// Boot is the argument of the program's boot operation, and BootReads what it may read until that ends.
	Boot      any
	BootReads []string

	// Taint returns the rank of the session's taint, which goes with every message.
	Taint func() int
	// Log gets the program's log calls and whatever else it prints.
	Log func(level slog.Level, message, fields string)
	// Notices and Requests are what the program may send, by name.
	Notices  map[string]Notice
	Requests map[string]Request
	// Fetch carries out the program's HTTP requests.
	Fetch func(context.Context, egress.Request) (egress.Response, error)
}

// Process is a running Deno.
type Process struct {
	config Config
	token  []byte
	// alive ends with the reason why the process is to end, and exited is closed once it has.
	alive  context.Context
	kill   context.CancelCauseFunc
	exited chan struct{}

	outbox          chan []byte
	requestBudget   *semaphore.Weighted
	output          output
	memoryMentioned atomic.Bool

	mu       sync.Mutex
	lastID   int64
	calls    map[int64]openCall
	requests map[int64]openRequest

	usage     sync.Mutex
	users     int
	abandoned int
	retired   bool
}

// Start returns a booted process, which runs until ctx ends at the latest.
func Start(ctx context.Context, config Config) (*Process, error) {
	p := &Process{
		config: config, token: []byte(rand.Text()), exited: make(chan struct{}), outbox: make(chan []byte),
		requestBudget: semaphore.NewWeighted(maxRequestBytes), calls: map[int64]openCall{}, requests: map[int64]openRequest{},
	}
	p.alive, p.kill = context.WithCancelCause(ctx)
	started := make(chan *os.Process)
	go p.run(started)
	var child *os.Process
	select {
	case child = <-started:
	case <-p.exited:
		return nil, fmt.Errorf("starting Deno: %w", p.Err())
	}
	booting, cancel := context.WithTimeout(ctx, bootTimeout)
	defer cancel()
	err := p.Call(booting, "boot", config.Boot, nil)
	if err == nil && !config.Trusted {
		err = limit(child.Pid, config.Memory+runtimeBytes)
	}
	if err != nil {
		p.Stop()
		return nil, fmt.Errorf("starting the sandbox: %w", err)
	}
	return p, nil
}

func (p *Process) run(started chan<- *os.Process) {
	// Linux kills the child when the thread that started it ends, so that thread must be ours throughout.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer close(p.exited)
	p.kill(p.execute(started))
}

// execute returns why the process ended.
func (p *Process) execute(started chan<- *os.Process) error {
	args, err := p.config.arguments(string(p.token))
	if err != nil {
		return err
	}
	command := exec.CommandContext(p.alive, p.config.Deno, args...)
	stdout, stderr := &lineWriter{line: p.stdoutLine, kill: p.kill}, &lineWriter{line: p.stderrLine, kill: p.kill}
	command.Env, command.Stdout, command.Stderr, command.WaitDelay = p.config.environment(), stdout, stderr, pipeDelay
	if !p.config.Trusted {
		command.Args[0] = "deno" // or process.argv0 would say where Deno is installed
		if command.Dir, err = os.MkdirTemp("", "triggerfish-sandbox-"); err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(command.Dir) }()
	}
	stdin, err := command.StdinPipe()
	if err != nil {
		return err
	}
	release, err := startTethered(command)
	if err != nil {
		return err
	}
	defer release()
	go p.write(stdin)
	started <- command.Process
	_ = command.Wait() // ProcessState says more
	stdout.flush()
	stderr.flush()
	if p.memoryMentioned.Load() && crashed(command.ProcessState) {
		return fmt.Errorf("ran out of memory: the limit is %d MB (host.memory in triggerfish.yaml)", p.config.Memory>>20)
	}
	return fmt.Errorf("the Deno process ended (%s)", command.ProcessState)
}

// Exited is closed once the process has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Err says why the process ended, and is nil until then.
func (p *Process) Err() error { return context.Cause(p.alive) }

// Stop kills the process and waits for it.
func (p *Process) Stop() {
	p.kill(ErrStopped)
	<-p.exited
}

// Acquire keeps Retire from ending the process until Release. It fails once the process is retired or dead.
func (p *Process) Acquire() bool {
	p.usage.Lock()
	defer p.usage.Unlock()
	if p.retired || p.Err() != nil {
		return false
	}
	p.users++
	return true
}

// Release undoes Acquire.
func (p *Process) Release() { p.updateUsage(func() { p.users-- }) }

// Retire kills the process once all who acquired it have released it.
func (p *Process) Retire() { p.updateUsage(func() { p.retired = true }) }

// Abandon is for a call that nobody waits for any more. Only a kill can stop its work, so
// until finished is called, the process is killed as soon as no other call would be lost with it.
func (p *Process) Abandon() (finished func()) {
	p.updateUsage(func() { p.abandoned++ })
	return func() { p.updateUsage(func() { p.abandoned-- }) }
}

func (p *Process) updateUsage(update func()) {
	p.usage.Lock()
	defer p.usage.Unlock()
	update()
	if (p.retired || p.abandoned > 0) && p.users == 0 {
		p.kill(ErrStopped)
	}
}

// mentionsMemory reports whether a line may be how V8 or Deno says, as it dies, that an allocation failed.
func mentionsMemory(line []byte) bool {
	line = bytes.ToLower(line)
	return slices.ContainsFunc([]string{"out of memory", "allocation failed", "memory allocation of", "could not allocate", "bad_alloc"},
		func(phrase string) bool { return bytes.Contains(line, []byte(phrase)) })
}

// crashed tells a fatal error from a program's own exit: it ends in a signal, or on Windows in an exception's code.
func crashed(state *os.ProcessState) bool { return state.ExitCode() < 0 || state.ExitCode() > 255 }

var failedAllocation = plaintext.Pattern(
	`(?m)^(Uncaught |Caused by: )?RangeError: (Array buffer allocation failed|WebAssembly\.\S+: (?i:could not allocate|out of) memory)`)

// RanOutOfMemory reports whether err is V8's own exception for a failed allocation. A service's "out of memory" is not.
func RanOutOfMemory(err error) bool {
	thrown, isThrown := errors.AsType[Exception](err)
	return isThrown && failedAllocation().MatchString(string(thrown))
}
