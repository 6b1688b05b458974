package loader

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/manifest"
	"github.com/triggerfish/triggerfish/loader/internal/sandbox"
)

// loadTimeout keeps a plugin that hangs at start-up from outlasting the patience of an MCP client.
const loadTimeout = 20 * time.Second

// launch is the start of a process. All the calls that wait for it share its outcome, so none queues for another.
type launch struct {
	done    chan struct{}
	process *sandbox.Process
	err     error
}

// acquire returns a working process, which the caller must Release. If it starts one, it calls running as the plugin's code begins.
func (p *loaded) acquire(ctx context.Context, running func()) (*sandbox.Process, error) {
	for {
		process, launch := p.currentProcess(running)
		if process != nil {
			return process, nil
		}
		select {
		case <-launch.done:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
		if launch.err != nil || launch.process.Acquire() {
			return launch.process, launch.err
		}
		// It died by itself, or else another call has already retired it.
		if err := launch.process.Err(); err != nil && !errors.Is(err, sandbox.ErrStopped) {
			return nil, &startError{p.explainer.error(err), p}
		}
	}
}

// startError is a failure after the plugin's code has begun, so it may quote the plugin's data.
type startError struct {
	error
	plugin *loaded
}

func (e *startError) Unwrap() error { return e.error }

// currentProcess returns the process, acquired, or else the launch of the next.
func (p *loaded) currentProcess(running func()) (*sandbox.Process, *launch) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.process != nil && p.process.Acquire() {
		return p.process, nil
	}
	if p.launch == nil {
		next := &launch{done: make(chan struct{})}
		p.launch = next
		go func() {
			defer close(next.done)
			next.process, next.err = p.startProcess(running)
			p.mu.Lock()
			defer p.mu.Unlock()
			p.process, p.launch = next.process, nil
		}()
	}
	return nil, p.launch
}

func (p *loaded) startProcess(running func()) (*sandbox.Process, error) {
	process, err := p.start(p.lifetime, sandbox.Config{Program: sandbox.Plugin, Notices: map[string]sandbox.Notice{"escalate": p.escalate}})
	if err != nil {
		return nil, err
	}
	running()
	if err := p.initialize(process); err != nil {
		process.Stop()
		return nil, &startError{p.explainer.error(err), p}
	}
	go p.watch(process)
	return process, nil
}

// initialize runs the bundle, and hands over the settings only if its exports are those that the scan read.
func (p *loaded) initialize(process *sandbox.Process) error {
	limit := min(p.timeout, loadTimeout)
	ctx, cancel := context.WithTimeoutCause(context.Background(), limit, fmt.Errorf("timed out after %s while loading", limit))
	defer cancel()
	var exports struct {
		Manifest, ToolDefinitions json.RawMessage
		SystemPrompt              string
	}
	if err := process.Call(ctx, "load", map[string]any{"code": p.code, "sandboxed": !p.trusted}, &exports); err != nil {
		return err
	}
	declared, tools, err := manifest.FromJSON(exports.Manifest, exports.ToolDefinitions)
	for name, same := range map[string]bool{
		"manifest":        reflect.DeepEqual(declared, p.manifest),
		"toolDefinitions": slices.EqualFunc(tools, p.tools, sameTool),
		"systemPrompt":    exports.SystemPrompt == p.systemPrompt,
	} {
		if err == nil && !same {
			err = fmt.Errorf("%s differs", name)
		}
	}
	if err != nil {
		return fmt.Errorf("the exports at run time are not those that the scan read: %w", err)
	}
	return process.Call(ctx, "start", map[string]any{"name": p.name, "config": p.config, "levels": levelNames()}, nil)
}

// sameTool passes over annotations and further keywords, which a scan may be unable to read. Only those that it read are served.
func sameTool(running plugin.Tool, scanned tool) bool {
	return running.Name == scanned.Name && running.Description == scanned.Description &&
		reflect.DeepEqual(running.Parameters, scanned.Parameters)
}

// watch ends a process that loops between calls, and logs the end of one that failed.
func (p *loaded) watch(process *sandbox.Process) {
	for {
		select {
		case <-process.Exited():
			if err := process.Err(); !errors.Is(err, sandbox.ErrStopped) && !errors.Is(err, errClosed) {
				p.log.Warn("process ended", "reason", p.explainer.text(err.Error()))
			}
			return
		case <-time.After(p.timeout):
			ctx, cancel := p.withTimeout(context.Background())
			if process.Ping(ctx) != nil && process.Err() == nil {
				process.Retire()
				p.log.Warn("process stopped answering")
			}
			cancel()
		}
	}
}
