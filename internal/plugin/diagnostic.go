package plugin

import (
	"cmp"
	"strings"
)

// Location is a stretch of one of the plugin's files. Lines and columns start
// at 1, columns count UTF-16 units, and the end is exclusive.
type Location struct {
	File               string
	Line, Column       int
	EndLine, EndColumn int
}

// StartOf is the location of what has no place of its own in a file.
func StartOf(file string) Location { return Location{file, 1, 1, 1, 2} }

// CompareLocations orders locations by their files and their starts.
func CompareLocations(a, b Location) int {
	return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
}

// Diagnostic is a problem or a note: something to say about a plugin that is no rule's finding.
type Diagnostic struct {
	ID string
	Location
	// Message says what is wrong, and Help what to do about it.
	Message, Help string
	Fixes         []Fix
}

// NewDiagnostic returns the diagnostic with these fields.
func NewDiagnostic(id string, at Location, message, help string) Diagnostic {
	return Diagnostic{ID: id, Location: at, Message: message, Help: help}
}

// With returns the diagnostic with these fixes.
func (d Diagnostic) With(fixes []Fix) Diagnostic {
	d.Fixes = fixes
	return d
}

// Fix is one way to mend a finding, a problem or a note. It is complete by itself, so two fixes may share an edit.
type Fix struct {
	Description string
	// Safe is set if the fix keeps the code's meaning and grants nothing.
	Safe bool
	// Edits are all in one file, in its order, and do not overlap.
	Edits []Edit
}

// Edit replaces a stretch of a file, which may be empty, with Text.
type Edit struct {
	Location
	Text string
}

// Change is one difference between two versions of a plugin.
type Change struct {
	// Kind is "plugin", "trust", "classification", "host", "setting", "rule", "env", "file", "config", "import", "package", "use",
	// "code", "tool", "toolClaim", "toolDescription", "toolParameters" or "systemPrompt".
	// An installation also has "registry" and "key".
	Kind string `json:"kind"`
	// From is empty for something new, and To for something dropped.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
	// AsksMore marks a wider host, a newly fired rule, a new critical use in a package, a step up to trusted, any change of
	// classification, any change to the code of a plugin that asks for trust, and a tool's new claim to be read-only or not
	// destructive. It also marks a change of registry, and the loss of the key that the plugin was installed under.
	AsksMore bool `json:"asksMore"`
	// Location is in the later version. It is the start of mod.ts for what has no place there.
	Location `json:"-"`
}
