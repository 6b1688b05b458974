// Package mcpserver offers a loader's plugins, and the tools that manage them, over the Model Context Protocol.
package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/datadir"
	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/report/version"
	"github.com/triggerfish/triggerfish/loader"
)

const (
	// maxInstructionBytes is where clients cut a server's instructions.
	maxInstructionBytes = 2000
	maxDescriptionBytes = 16 << 10
	// maxToolListBytes keeps the list in one message, for the clients that ask for no second page.
	maxToolListBytes = 8 << 20
)

type server struct {
	mcp     *mcp.Server
	loader  *loader.Loader
	scanner *analyzer.Scanner
	log     *slog.Logger
	dataDir string
	// told holds, by plugin, the system prompt that the model has been given.
	told sync.Map

	mu     sync.Mutex
	listed map[string]*mcp.Tool
}

// Serve loads the enabled plugins, and answers one client until it leaves or ctx ends.
func Serve(ctx context.Context, plugins *loader.Loader, scanner *analyzer.Scanner, log *slog.Logger, in io.Reader, out io.Writer) error {
	dataDir, err := datadir.Default()
	if err != nil {
		return err
	}
	s := &server{loader: plugins, scanner: scanner, log: log, dataDir: dataDir}
	client, err := findClient()
	if err != nil {
		return err
	}
	keepTaint, err := s.resumeTaint(client)
	if err != nil {
		return err
	}
	loaded := plugins.StartEnabled(ctx)
	s.mcp = mcp.NewServer(&mcp.Implementation{Name: "triggerfish", Version: version.String()}, &mcp.ServerOptions{
		Instructions: s.instructions(),
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{ListChanged: true}},
	})
	s.mcp.AddReceivingMiddleware(s.survivePanics, keepTaint)
	s.addManagementTools()
	s.listPluginTools()
	go func() {
		for range loaded {
			s.listPluginTools()
		}
	}()
	// Run waits for a write to end, which is never if the client has stopped reading.
	done := make(chan error, 1)
	go func() { done <- s.mcp.Run(ctx, newStdio(in, out)) }()
	select {
	case err := <-done:
		if ctx.Err() == nil {
			return err
		}
	case <-ctx.Done():
	}
	return nil
}

// instructions are the system prompts that fit whole.
func (s *server) instructions() string {
	const pointer = "Some plugins have more instructions than fit here. " +
		"Call plugin_list, and read each systemPrompt, before you use their tools."
	plugins := slices.DeleteFunc(s.loader.Plugins(), func(plugin loader.Plugin) bool { return plugin.SystemPrompt == "" })
	var all, kept []string
	for _, plugin := range plugins {
		all = append(all, plugin.SystemPrompt)
	}
	allFit := len(strings.Join(all, "\n\n")) <= maxInstructionBytes
	room := maxInstructionBytes - len(pointer)
	for _, plugin := range plugins {
		if size := len(plugin.SystemPrompt) + len("\n\n"); allFit || size <= room {
			kept, room = append(kept, plugin.SystemPrompt), room-size
			s.told.Store(plugin.Name, plugin.SystemPrompt)
		}
	}
	if !allFit {
		kept = append(kept, pointer)
	}
	return strings.Join(kept, "\n\n")
}

// survivePanics keeps a bug from ending the session, and its taint with it.
func (s *server) survivePanics(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (result mcp.Result, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				s.log.Error("internal error", "method", method, "reason", cause, "stack", string(debug.Stack()))
				result, err = nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "internal error: see the server's log"}
			}
		}()
		return next(ctx, method, request)
	}
}

// listPluginTools brings the tool list up to date. The SDK announces any change.
func (s *server) listPluginTools() {
	s.mu.Lock()
	defer s.mu.Unlock()
	current, room := map[string]*mcp.Tool{}, maxToolListBytes
	for _, plugin := range s.loader.Plugins() {
		for _, tool := range plugin.Tools {
			served, size, err := serveTool(plugin, tool)
			if err == nil && size > room {
				err = fmt.Errorf("the list of tools would be over %d MiB", maxToolListBytes>>20)
			}
			if err != nil {
				s.log.Error("not offered", "tool", tool.Name, "reason", err)
				continue
			}
			current[tool.Name], room = served, room-size
			if !reflect.DeepEqual(s.listed[tool.Name], served) {
				s.mcp.AddTool(served, s.callPlugin)
			}
		}
	}
	for name := range s.listed {
		if current[name] == nil {
			s.mcp.RemoveTools(name)
		}
	}
	s.listed = current
}

func serveTool(plugin loader.Plugin, tool loader.Tool) (served *mcp.Tool, size int, err error) {
	served = &mcp.Tool{
		Name: tool.Name, InputSchema: tool.InputSchema,
		Description: plaintext.Cut(tool.Description, maxDescriptionBytes) + " [Classification: " + plugin.Classification + "]",
	}
	if tool.Annotations != nil {
		if err := json.Unmarshal(tool.Annotations, &served.Annotations); err != nil {
			return nil, 0, err
		}
	}
	encoded, err := json.Marshal(served)
	return served, len(encoded), err
}

func (s *server) callPlugin(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	result, err := s.loader.Call(ctx, request.Params.Name, request.Params.Arguments)
	if err != nil {
		return failure(err.Error()), nil
	}
	return textResult(result), nil
}
