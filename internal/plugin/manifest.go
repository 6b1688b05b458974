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
	// Settings are in the order the author wrote them. They are nil if the manifest has no such field.
	Settings []Setting `json:"-"`
}

// Setting is one entry of a manifest's `settings`.
type Setting struct {
	Parameter
	Secret bool
	// Default is as encoding/json decodes it, and is nil when left out.
	Default any
	// Schema is valid JSON Schema, with all the setting's keywords. It is nil if a setting has a problem.
	Schema json.RawMessage
}

// Declared returns the valid entries of DeclaredEndpoints, and after each template what the defaults of its settings make of it.
// The author chose that host as surely as any other.
func Declared(m *Manifest) (list Endpoints) {
	defaults := Defaults(m)
	for _, endpoint := range ParseEndpoints(m.DeclaredEndpoints) {
		list = append(list, endpoint.WithDefaults(defaults)...)
	}
	return list
}

// Defaults returns those of a manifest's settings, by name.
func Defaults(m *Manifest) map[string]any {
	defaults := map[string]any{}
	for _, setting := range m.Settings {
		if setting.Default != nil {
			defaults[setting.Name] = setting.Default
		}
	}
	return defaults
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
	// Type is string, number, integer, boolean, array or object. It is empty if the parameter has several types, or names none.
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
