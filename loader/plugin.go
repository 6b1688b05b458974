package loader

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"time"

	"github.com/triggerfish/triggerfish/internal/scan/manifest"
	"github.com/triggerfish/triggerfish/loader/internal/sandbox"
)

// loadTimeout keeps a plugin that hangs at start-up from outlasting the patience of an MCP client.
const loadTimeout = 20 * time.Second

// plugin is one version of a plugin. Its process is replaced, from the same bundle, whenever it fails.
type plugin struct {
	*tenant
	origin       origin
	manifest     *manifest.Manifest
	tools        []manifest.Tool
	systemPrompt string
	code         string

	mu       sync.Mutex
	process  *sandbox.Process
	replaced bool
}

func (p *plugin) describe() Plugin {
	description := Plugin{
		Name: p.name, Version: p.manifest.Version, Classification: p.classification.String(),
		Trust: manifest.Sandboxed, Source: p.origin.dir, SystemPrompt: p.systemPrompt,
	}
	if p.trusted {
		description.Trust = manifest.Trusted
	}
	for _, tool := range p.tools {
		description.Tools = append(description.Tools, Tool{
			Name:        manifest.RegisteredName(p.name, tool.Name),
			Description: "[Plugin: " + p.name + "] " + tool.Description,
			InputSchema: inputSchema(tool.Parameters),
		})
	}
	return description
}

func (p *plugin) call(ctx context.Context, tool string, input json.RawMessage) (string, error) {
	process, err := p.acquire(ctx)
	if err != nil {
		return "", fmt.Errorf("restarting %s: %w", p.name, err)
	}
	defer process.Release()
	ctx, cancel := p.withTimeout(ctx)
	defer cancel()

	var result *string
	process.ResetOutput()
	err = process.Call(ctx, "call", map[string]any{"tool": tool, "input": input}, &result)
	if err == nil && result == nil {
		err = fmt.Errorf("its executor returned null: it does not handle the tool %q", tool)
	}
	if err == nil {
		return *result, nil
	}
	// Abandoned work cannot be stopped from outside, and memory that ran out may still be held.
	if ctx.Err() != nil || sandbox.MentionsMemory([]byte(err.Error())) {
		process.Retire()
	}
	return "", fmt.Errorf("%s failed: %w", p.name, p.explainer.error(err))
}

// acquire returns a working process, which the caller must Release.
func (p *plugin) acquire(ctx context.Context) (*sandbox.Process, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.process != nil && p.process.Acquire() {
		return p.process, nil
	}
	process, err := p.start(ctx, sandbox.Config{Program: sandbox.Plugin, Notices: map[string]sandbox.Notice{"escalate": p.escalate}})
	if err != nil {
		return nil, err
	}
	if err := p.initialize(ctx, process); err != nil {
		process.Stop()
		return nil, p.explainer.error(err)
	}
	if !process.Acquire() {
		return nil, p.explainer.error(process.Err())
	}
	if p.replaced {
		process.Retire()
	}
	p.process = process
	go p.watch(process)
	return process, nil
}

// retire ends the plugin once its calls in flight have finished.
func (p *plugin) retire() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.replaced = true
	p.process.Retire()
}

// initialize runs the bundle, and hands over the settings only if its exports are those that the scan read.
func (p *plugin) initialize(ctx context.Context, process *sandbox.Process) error {
	limit := min(p.timeout, loadTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("timed out after %s while loading", limit))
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
		"toolDefinitions": reflect.DeepEqual(tools, p.tools),
		"systemPrompt":    exports.SystemPrompt == p.systemPrompt,
	} {
		if err == nil && !same {
			err = fmt.Errorf("%s differs", name)
		}
	}
	if err != nil {
		return fmt.Errorf("the exports at run time are not those that the scan read: %w", err)
	}
	return process.Call(ctx, "start", map[string]any{"name": p.name, "config": p.settings.Values, "levels": levelNames()}, nil)
}

// watch ends a process that loops between calls, and logs the end of one that failed.
func (p *plugin) watch(process *sandbox.Process) {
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

func (p *plugin) escalate(args json.RawMessage) error {
	var level string
	if json.Unmarshal(args, &level) != nil || p.loader.EscalateTaint(level) != nil {
		return errors.New("sent the host a taint that is not a classification")
	}
	return nil
}
