package loader

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
)

// ErrRefused is wrapped when a hook refuses a call or withholds its result, and when the taint or the policy forbids a load.
var ErrRefused = errors.New("refused")

const (
	preToolCall      = "PRE_TOOL_CALL"
	postToolResponse = "POST_TOOL_RESPONSE"
)

// ToolCall is what a hook decides on.
type ToolCall struct {
	// Plugin and Tool are the names that the author gave. For a snippet they are its name and "inline".
	Plugin, Tool   string
	Classification string
	// Input is the JSON object that the tool gets, defaults included.
	Input json.RawMessage
}

// Call runs a tool by its Tool.Name, with a JSON object as input. It fails if a hook refuses, or the plugin
// throws or passes a limit. The plugin can be called again after any failure, and calls may overlap.
//
// Secret settings are hidden in the result. Tag characters, overrides of the text's direction and terminal escapes are shown by code point.
func (l *Loader) Call(ctx context.Context, name string, input json.RawMessage) (string, error) {
	p, tool, err := l.route(name)
	id := newCallID()
	if err != nil {
		l.options.Logger.Info(preToolCall, "tool", name, "decision", "refuse", "reason", err, "call", id, "outcome", "refused")
		return "", err
	}
	defer p.release()
	input, invalid := tool.schema.Check(input)
	call := ToolCall{Plugin: p.name, Tool: tool.Name, Classification: p.label.String(), Input: input}
	if err := p.beforeCall(ctx, id, call, invalid); err != nil {
		return "", l.withRemedy(err)
	}
	result, failure := p.call(ctx, tool.Name, input)
	// A failure's text can hold the plugin's data as well as a result can.
	l.session.raise(p.label, p.grant)
	if err := p.afterCall(ctx, id, call, result, failure); err != nil {
		return "", err
	}
	return result, failure
}

// newCallID joins the records of one call. It is random, since one log may hold many sessions.
func newCallID() string { return rand.Text()[:16] }

// route finds a tool, and holds its plugin for the caller to release. No plugin's name holds "_", so the first "_" ends it.
func (l *Loader) route(name string) (*loadedPlugin, tool, error) {
	rest, prefixed := strings.CutPrefix(name, "plugin_")
	pluginName, toolName, _ := strings.Cut(rest, "_")
	l.mu.Lock()
	defer l.mu.Unlock()
	p := l.plugins[pluginName]
	if !prefixed || p == nil {
		return nil, tool{}, fmt.Errorf("no loaded plugin has the tool %q", name)
	}
	var names []string
	for _, tool := range p.tools {
		if tool.Name == toolName {
			p.holds.Add(1)
			return p, tool, nil
		}
		names = append(names, tool.Name)
	}
	return nil, tool{}, fmt.Errorf("%s has no tool %q; its tools are: %s", p.name, toolName, strings.Join(names, ", "))
}

// beforeCall is told what is wrong with the input, if anything.
func (t *tenant) beforeCall(ctx context.Context, id string, call ToolCall, invalid error) error {
	refusal := cmp.Or(t.loader.session.current().admit(t.grant), invalid)
	if hook := t.loader.options.PreToolCall; refusal == nil && hook != nil {
		refusal = hook(ctx, call)
	}
	if refusal != nil {
		return t.hookDecision(preToolCall, call, refusal, "call", id, "outcome", "refused")
	}
	return t.hookDecision(preToolCall, call, nil, "call", id)
}

func (t *tenant) afterCall(ctx context.Context, id string, call ToolCall, result string, failure error) error {
	refusal := t.loader.session.checkChannel()
	if hook := t.loader.options.PostToolResponse; refusal == nil && hook != nil {
		refusal = hook(ctx, call, result, failure)
	}
	outcome := "ok"
	if refusal != nil {
		outcome = "withheld"
	} else if failure != nil {
		outcome = "failed"
	}
	return t.hookDecision(postToolResponse, call, refusal, "call", id, "outcome", outcome)
}

func (t *tenant) hookDecision(hook string, call ToolCall, refusal error, trail ...any) error {
	t.logDecision(hook, refusal, []any{"tool", call.Tool}, trail...)
	if refusal != nil {
		return fmt.Errorf("%w by %s: %w", ErrRefused, hook, refusal)
	}
	return nil
}

// logDecision writes the one line that each decision gets. The attributes of subject come first in it, and those of trail last.
func (t *tenant) logDecision(hook string, refusal error, subject []any, trail ...any) {
	level, decision := slog.LevelInfo, []any{"decision", "allow"}
	if refusal != nil {
		level, decision = slog.LevelWarn, []any{"decision", "refuse", "reason", t.explainer.text(refusal.Error())}
	}
	t.log.Log(context.Background(), level, hook,
		slices.Concat(subject, []any{"classification", t.label.String(), "taint", t.loader.Taint()}, decision, trail)...)
}
