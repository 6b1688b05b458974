package analyzer

import (
	"github.com/triggerfish/triggerfish/internal/packages/advisory"
	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
)

// Result is what a scan found in one plugin.
type Result struct {
	// Path is the plugin's directory, as it was given.
	Path string
	// OK is the verdict: no critical rule fired, and the score is below the threshold.
	OK    bool
	Score int
	// ScannedFiles are sorted, relative to the plugin, and use "/". A package that is not installed is named as if it were.
	ScannedFiles []string
	Findings     []Finding
	// Problems keep a plugin from being loaded, published or installed, and have no weight.
	Problems []Remark
	// Notes fail nothing.
	Notes        []Remark
	Capabilities []Capability
	Packages     []Package

	// Manifest is nil when it is missing or cannot be read without running the plugin.
	Manifest     *Manifest
	Tools        []Tool
	SystemPrompt string

	// Policy names the file of the policy that was applied, if one was.
	Policy string
	// Waived are the findings that do not count, and IgnoredFiles the source files that the policy left unread.
	Waived       []Waived
	IgnoredFiles []string
	// Changes is nil unless a caller sets it from Compare, for a report.
	Changes []Change

	scanned
	policy *Policy
	places things
	// malware is what the scan knew of.
	malware map[advisory.Release]advisory.Advisory
}

type scanned = modules.Scanned

// Loadable reports whether the plugin passed and has no problems.
func (r *Result) Loadable() bool { return r.OK && len(r.Problems) == 0 }

// These types are shared with the packages below this one. `go doc -all ./internal/plugin` explains their fields.
type (
	// Manifest is a plugin's `manifest` export: Name, Version, Description, Classification, Trust, DeclaredEndpoints and Settings.
	Manifest = plugin.Manifest
	// Tool is one element of its `toolDefinitions`: Name, Description, Parameters, InputSchema and Annotations.
	Tool = plugin.Tool
	// Parameter is one input of a tool: Name, Type, Description, Required, Enum and Items.
	Parameter = plugin.Parameter
	// Setting is one of the manifest's: a Parameter, with Secret, Default and Schema.
	Setting = plugin.Setting
	// Location is a stretch of a file: File, Line, Column, EndLine and EndColumn.
	Location = plugin.Location
	// Remark is a problem or a note: ID, Location, Message, Help and Fixes.
	Remark = plugin.Diagnostic
	// Fix mends a finding or a remark: Description, Safe and Edits.
	Fix = plugin.Fix
	// Edit is one part of a Fix: Location and Text.
	Edit = plugin.Edit
	// Change is one difference between two versions: Kind, From, To, AsksMore and Location.
	Change = plugin.Change
)

// Finding is one place where a rule fired.
type Finding struct {
	// Rule is the ID of one of Result.Rules.
	Rule string
	Location
	// Message says what was found, and Help what to write instead.
	Message, Help string
	// Flow leads from a secret to the request that carries it. For a possible finding, it has the step that was assumed.
	Flow []Step
	// Confidence is "definite", or "possible" when the scan had to assume a step. Both count the same.
	Confidence string
	// Package is the name@version of the package that it is in, or that it is against.
	Package string
	// Waivable is unset for what could run and was not read.
	Waivable bool
	// Fixes are alternatives, of which the first is the best.
	Fixes []Fix
}

// Waived is a finding that the operator has accepted.
type Waived struct {
	Finding
	// Expires is the last day on which the waiver holds, such as 2027-06-30, or empty.
	Reason, Expires string
}

// Step is one place on a Finding's flow.
type Step struct {
	Location
	Message string
}

// Capability is something outside the plugin that it reaches for, at its first use.
type Capability struct {
	// Kind is "host", "env", "file", "config" or "import".
	Kind string
	// Name is empty when it is chosen at run time. That of a host may be a template, as in declaredEndpoints.
	Name string
	// Declared tells whether a host is inside declaredEndpoints.
	Declared bool
	// Optional tells whether the code tests a setting for a value, or has a fallback for it.
	Optional bool
	Location
}
