package mcpserver

import (
	"context"
	"errors"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/triggerfish/triggerfish/internal/agentscan"
	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/scan/report"
	"github.com/triggerfish/triggerfish/loader"
)

type scanInput struct {
	Path string `json:"path" jsonschema:"The directory that holds the plugin's mod.ts."`
}

type installInput struct {
	Name string `json:"name" jsonschema:"The plugin's name, as in its manifest."`
	Path string `json:"path,omitempty" jsonschema:"The directory that holds the plugin's mod.ts. Leave it out for a plugin that the user has installed."`
}

type reloadInput struct {
	Name string `json:"name" jsonschema:"The name of a loaded plugin."`
}

type pluginJSON struct {
	Name           string   `json:"name"`
	Version        string   `json:"version"`
	Classification string   `json:"classification"`
	Trust          string   `json:"trust"`
	Tools          []string `json:"tools"`
	Source         string   `json:"source"`
	SystemPrompt   string   `json:"systemPrompt,omitempty"`
}

// pluginShape tells a model enough to write a plugin without other documentation.
const pluginShape = ` A plugin is a directory, named as the plugin, whose mod.ts has these exports, the first two as literals:
export const manifest = { name: "weather", version: "1.0.0", description: "...", classification: "PUBLIC", declaredEndpoints: ["https://api.weather.example"] };
export const toolDefinitions = [{ name: "forecast", description: "...", parameters: { city: { type: "string", description: "...", required: true } } }];
export function createExecutor(context) { return async (toolName, input) => "the result, or null for an unknown tool"; }
It can fetch from its declaredEndpoints, and has no access to files, the environment or subprocesses. It can import packages, as in: import { z } from "npm:zod@4";`

func (s *server) addManagementTools() {
	readOnly := &mcp.ToolAnnotations{ReadOnlyHint: true}
	mcp.AddTool(s.mcp, &mcp.Tool{
		Name: "plugin_scan", Annotations: readOnly,
		Description: "Scan a plugin without running it. Returns the verdict, and each finding with its place and remedy. It can be installed if `loadable` is true.",
	}, s.scan)
	mcp.AddTool(s.mcp, &mcp.Tool{
		Name:        "plugin_install",
		Description: "Scan a plugin and load it for this session. Its tools appear as plugin_<name>_<tool>." + pluginShape,
	}, s.install)
	mcp.AddTool(s.mcp, &mcp.Tool{
		Name:        "plugin_reload",
		Description: "Scan and load a plugin again after its files have changed. If that fails, the old version keeps serving.",
	}, s.reload)
	mcp.AddTool(s.mcp, &mcp.Tool{
		Name: "plugin_list", Annotations: readOnly,
		Description: "List the loaded plugins, each with its version, classification, trust, tools and source.",
	}, s.list)
}

func (s *server) scan(ctx context.Context, _ *mcp.CallToolRequest, input scanInput) (*mcp.CallToolResult, any, error) {
	if input.Path == "" {
		return nil, nil, errors.New("path is empty: give the directory that holds the plugin's mod.ts")
	}
	result, err := agentscan.Scan(ctx, s.scanner, input.Path, s.loader.Taint(), false)
	if err != nil {
		return nil, nil, err
	}
	return structured(report.JSON(result))
}

func (s *server) install(ctx context.Context, _ *mcp.CallToolRequest, input installInput) (*mcp.CallToolResult, any, error) {
	return s.loaded(s.loader.Install(ctx, input.Name, input.Path))
}

func (s *server) reload(ctx context.Context, _ *mcp.CallToolRequest, input reloadInput) (*mcp.CallToolResult, any, error) {
	return s.loaded(s.loader.Reload(ctx, input.Name))
}

// loaded answers an install or a reload: with the plugin, or with why not and the scan.
func (s *server) loaded(plugin loader.Plugin, err error) (*mcp.CallToolResult, any, error) {
	if rejected, ok := errors.AsType[*loader.RejectedError](err); ok {
		result, scan, jsonErr := structured(report.JSON(rejected.Scan))
		refusal := failure("Nothing was changed. The plugin was " + plaintext.Lines(err.Error()))
		refusal.Content = append(refusal.Content, result.Content...)
		return refusal, scan, jsonErr
	}
	if err != nil {
		return nil, nil, err
	}
	s.listPluginTools()
	description := describe(plugin)
	description.SystemPrompt = plugin.SystemPrompt
	return structured(description)
}

func (s *server) list(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
	plugins := []pluginJSON{}
	for _, plugin := range s.loader.Plugins() {
		plugins = append(plugins, describe(plugin))
	}
	return structured(map[string]any{"plugins": plugins})
}

func describe(plugin loader.Plugin) pluginJSON {
	tools := []string{}
	for _, tool := range plugin.Tools {
		tools = append(tools, tool.Name)
	}
	return pluginJSON{
		Name: plugin.Name, Version: plugin.Version, Classification: plugin.Classification,
		Trust: plugin.Trust, Tools: tools, Source: plugin.Source,
	}
}

// structured gives an object both as structured content and as text, in which invisible characters are escaped.
func structured(object any) (*mcp.CallToolResult, any, error) {
	var text strings.Builder
	err := plaintext.WriteJSON(&text, object)
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: strings.TrimSpace(text.String())}}}, object, err
}
