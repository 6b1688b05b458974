package mcpserver

import (
	"encoding/json"

	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/loader"
)

// These types are the results of the tools that manage plugins.

type pluginJSON struct {
	Name           string   `json:"name"`
	Version        string   `json:"version"`
	Classification string   `json:"classification"`
	Trust          string   `json:"trust"`
	Tools          []string `json:"tools"`
	Source         string   `json:"source"`
	SystemPrompt   string   `json:"systemPrompt,omitempty"`
	Warnings       []string `json:"warnings,omitempty"`
	// ToolDefinitions are for a client that lists tools only once.
	ToolDefinitions []toolJSON     `json:"toolDefinitions"`
	Omitted         map[string]int `json:"omitted,omitempty"`
}

type notLoadedJSON struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

type listJSON struct {
	Plugins   []pluginJSON    `json:"plugins"`
	Taint     string          `json:"taint"`
	NotLoaded []notLoadedJSON `json:"notLoaded"`
	Omitted   map[string]int  `json:"omitted,omitempty"`
}

type toolJSON struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"inputSchema"`
}

// describe names every tool, and defines those that there is room for.
func describe(plugin loader.Plugin, room *int) pluginJSON {
	out := pluginJSON{
		Name: plugin.Name, Version: plugin.Version, Classification: plugin.Classification, Trust: plugin.Trust, Tools: []string{},
		Source: plugin.Source, SystemPrompt: plaintext.Cut(plugin.SystemPrompt, maxPromptBytes),
		Warnings: plugin.Warnings[:min(len(plugin.Warnings), maxListed)], ToolDefinitions: []toolJSON{}, Omitted: map[string]int{},
	}
	for _, tool := range plugin.Tools {
		out.Tools = append(out.Tools, tool.Name)
		definition := toolJSON{tool.Name, plaintext.Cut(tool.Description, maxDescriptionBytes), tool.InputSchema}
		if size := len(definition.Description) + len(definition.InputSchema); size <= *room {
			out.ToolDefinitions, *room = append(out.ToolDefinitions, definition), *room-size
		} else {
			out.Omitted["toolDefinitions"]++
		}
	}
	return out
}
