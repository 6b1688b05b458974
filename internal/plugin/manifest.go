// Package plugin says what a plugin is: its manifest, its endpoints, its digest, and what can be said about it.
// Every layer uses these types, so it imports nothing else of ours.
package plugin

import "encoding/json"

// Manifest is a plugin's `manifest` export.
type Manifest struct {
	Name        string `json:"name"`
	Version     string `json:"version"`
	Description string `json:"description"`
	// Classification is PUBLIC, INTERNAL, CONFIDENTIAL or RESTRICTED.
	Classification string `json:"classification"`
	// Trust is "sandboxed" or "trusted".
	Trust             string   `json:"trust"`
	DeclaredEndpoints []string `json:"declaredEndpoints"`
}

// Tool is one element of a plugin's `toolDefinitions` export.
type Tool struct {
	Name        string
	Description string
	// Parameters are in the order the author wrote them.
	Parameters []Parameter
	// InputSchema is Parameters as valid JSON Schema, with all their keywords. It is nil if the tool has a problem.
	InputSchema json.RawMessage
	// Annotations is MCP's object of that name, or nil.
	Annotations json.RawMessage
}

// Parameter is one input of a Tool.
type Parameter struct {
	Name string
	// Type is string, number, integer, boolean, array or object.
	Type        string
	Description string
	Required    bool
	// Enum and Items hold values as encoding/json decodes them, and are nil when left out.
	Enum  []any
	Items map[string]any
}

// The values of Manifest.Trust.
const (
	Sandboxed = "sandboxed"
	Trusted   = "trusted"
)
