// Package worker parses files in child processes. Small inputs can make esbuild
// overflow its stack or run for ever, and a goroutine cannot be killed.
package worker

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/triggerfish/triggerfish/internal/machine"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// ErrStopped marks the failure of a file that passed one of the parser's limits.
var ErrStopped = errors.New("the parser was stopped")

// Pool parses as many files at once as its cores and its memory allow.
type Pool struct {
	command []string
	turns   turns
	idle    chan *process
}

// NewPool returns a pool whose workers run command, which must call Serve.
// Without a command, files are parsed in this process and nothing is contained.
func NewPool(command []string) *Pool {
	return newPool(command, min(runtime.GOMAXPROCS(0), maxMemory/baseMemory))
}

func newPool(command []string, size int) *Pool {
	return &Pool{command: command, turns: turns{cores: size, memory: maxMemory}, idle: make(chan *process, size)}
}

// Single returns a new pool like p that has one worker, and so asks least of the machine.
func (p *Pool) Single() *Pool { return newPool(p.command, 1) }

// Size is the most files that are parsed at once.
func (p *Pool) Size() int { return cap(p.idle) }

// Job is one file to parse.
type Job struct {
	Name, Text string
	Allowance  Allowance
	// Of the jobs that are waiting, those of the highest Rank go first.
	Rank int
}

// Parse is syntax.Parse. An error that is a *source.Fault is the file's fault; any other is not.
func (p *Pool) Parse(ctx context.Context, job Job) (*syntax.Tree, error) {
	if err := p.turns.take(ctx, job.Rank, job.Allowance.memory); err != nil {
		return nil, err
	}
	if len(p.command) == 0 {
		return p.parseHere(ctx, job)
	}
	defer p.turns.give(job.Allowance.memory)
	worker, err := p.take(ctx, job.Allowance)
	if err != nil {
		return nil, err
	}
	keep := context.AfterFunc(ctx, worker.kill)
	answer, err := worker.parse(job)
	alive := keep()
	if alive && err == nil {
		if answer.bloated {
			worker.stop()
		} else {
			p.idle <- worker
		}
		return answer.outcome()
	}
	end := worker.stop()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return nil, blame(end, job)
}

// parseHere leaves a parse that is cancelled to run on, with its turn.
func (p *Pool) parseHere(ctx context.Context, job Job) (*syntax.Tree, error) {
	done := make(chan reply, 1)
	go func() {
		defer p.turns.give(job.Allowance.memory)
		var answer reply
		answer.tree, answer.failure = syntax.Parse(job.Name, job.Text)
		done <- answer
	}()
	select {
	case answer := <-done:
		return answer.outcome()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// blame holds a file to account only for a limit that its worker says it passed.
func blame(end ending, job Job) error {
	const remedy = "Simplify or split the file. Generated code that nests or repeats one construct is the usual cause."
	fault := &source.Fault{Remedy: remedy}
	switch {
	case end.code == exitOutOfTime:
		fault.Reason = fmt.Sprintf("parsing took more than %.0f s of CPU time", cpuBudget(len(job.Text)).Seconds())
	case (end.code == exitOutOfMemory || end.code == exitLargeTree) && job.Allowance != Most():
		return ErrNeedsMore
	case end.code == exitOutOfMemory:
		fault.Reason = fmt.Sprintf("parsing took more than %d MiB of memory", maxMemory>>20)
	case end.code == exitLargeTree:
		fault.Reason = fmt.Sprintf("its parsed form takes more than %d MiB", Most().Tree>>20)
	case end.overflowedStack():
		fault = syntax.TooDeep()
	default:
		return machine.Failure(fmt.Errorf("the parser process ended while reading %s (%s)", job.Name, end))
	}
	return errors.Join(ErrStopped, fault)
}

// Close ends the idle workers. The pool starts new ones if it is used again.
func (p *Pool) Close() { p.keepIdle(0) }

func (p *Pool) keepIdle(count int) {
	for len(p.idle) > count {
		select {
		case worker := <-p.idle:
			worker.stop()
		default:
		}
	}
}

// take also ends the idle workers that there is no longer memory for.
func (p *Pool) take(ctx context.Context, allowance Allowance) (*process, error) {
	if allowance == Most() {
		p.Close() // what an earlier file left in a worker must not count against this one
	}
	defer func() { p.keepIdle(p.turns.freeMemory() / idleMemory) }()
	select {
	case worker := <-p.idle:
		return worker, nil
	default:
	}
	worker, err := start(ctx, p.command)
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, machine.Failure(fmt.Errorf("starting the parser process %s: %w", p.command[0], err))
	}
	return worker, nil
}
