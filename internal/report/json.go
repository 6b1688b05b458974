package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/text/secret"
	"github.com/triggerfish/triggerfish/rules"
	"github.com/triggerfish/triggerfish/scoring"
)

// These types are the published format, described by docs/scan.schema.json.

type jsonResult struct {
	OK           bool             `json:"ok"`
	Warnings     []string         `json:"warnings"`
	ScannedFiles []string         `json:"scannedFiles"`
	Path         string           `json:"path"`
	Loadable     bool             `json:"loadable"`
	Score        int              `json:"score"`
	RulesVersion string           `json:"rulesVersion"`
	Findings     []jsonFinding    `json:"findings"`
	Problems     []jsonRemark     `json:"problems"`
	Notes        []jsonRemark     `json:"notes"`
	Manifest     *jsonManifest    `json:"manifest,omitempty"`
	Capabilities []jsonCapability `json:"capabilities"`
	Packages     []jsonPackage    `json:"packages"`
	Waived       []jsonWaived     `json:"waived"`
	Policy       string           `json:"policy,omitempty"`
	IgnoredFiles []string         `json:"ignoredFiles,omitempty"`
	Changes      []jsonChange     `json:"changes,omitzero"`
	Omitted      map[string]int   `json:"omitted,omitempty"`
}

type jsonManifest struct {
	plugin.Manifest
	Settings map[string]jsonSetting `json:"settings,omitzero"`
}

type jsonSetting struct {
	Type        string `json:"type,omitempty"`
	Description string `json:"description"`
	Required    bool   `json:"required"`
	Secret      bool   `json:"secret"`
}

type jsonPackage struct {
	Name           string    `json:"name"`
	Version        string    `json:"version"`
	Integrity      string    `json:"integrity"`
	Uses           []jsonUse `json:"uses"`
	Hosts          []string  `json:"hosts"`
	InstallScripts []string  `json:"installScripts"`
}

type jsonUse struct {
	Rule  string `json:"rule"`
	Count int    `json:"count"`
	File  string `json:"file"`
	Line  int    `json:"line"`
}

type jsonFailure struct {
	OK           bool     `json:"ok"`
	Error        string   `json:"error"`
	Path         string   `json:"path"`
	Warnings     []string `json:"warnings"`
	ScannedFiles []string `json:"scannedFiles"`
}

type jsonPosition struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

type jsonFinding struct {
	Rule       string `json:"rule"`
	Category   string `json:"category"`
	Severity   string `json:"severity"`
	Weight     int    `json:"weight"`
	Confidence string `json:"confidence"`
	jsonPosition
	EndLine   int        `json:"endLine"`
	EndColumn int        `json:"endColumn"`
	Message   string     `json:"message"`
	Help      string     `json:"help"`
	Flow      []jsonStep `json:"flow"`
	Fixes     []jsonFix  `json:"fixes"`
	Package   string     `json:"package,omitempty"`
}

type jsonFix struct {
	Description string     `json:"description"`
	Safe        bool       `json:"safe"`
	Edits       []jsonEdit `json:"edits"`
}

type jsonEdit struct {
	jsonPosition
	EndLine   int    `json:"endLine"`
	EndColumn int    `json:"endColumn"`
	Text      string `json:"text"`
}

type jsonWaived struct {
	jsonFinding
	Reason  string `json:"reason"`
	Expires string `json:"expires,omitempty"`
}

type jsonChange struct {
	analyzer.Change
	File string `json:"file"`
	Line int    `json:"line"`
}

type jsonStep struct {
	jsonPosition
	Message string `json:"message"`
}

type jsonRemark struct {
	ID string `json:"id"`
	jsonPosition
	Message string    `json:"message"`
	Help    string    `json:"help"`
	Fixes   []jsonFix `json:"fixes"`
}

type jsonCapability struct {
	Kind     string `json:"kind"`
	Name     string `json:"name,omitempty"`
	Declared *bool  `json:"declared,omitempty"`
	File     string `json:"file"`
	Line     int    `json:"line"`
}

// convert never returns nil, so that an empty list is [] and not null.
func convert[From, To any](list []From, one func(From) To) []To {
	out := make([]To, len(list))
	for i, item := range list {
		out[i] = one(item)
	}
	return out
}

func positionOf(at analyzer.Location) jsonPosition { return jsonPosition{at.File, at.Line, at.Column} }

// JSON returns the scan's JSON object, for json.Marshal.
func JSON(result *analyzer.Result) any { return resultJSON(result) }

func resultJSON(result *analyzer.Result) jsonResult {
	held := rulesOf(result)
	finding := func(f analyzer.Finding) jsonFinding { return findingJSON(f, held[f.Rule]) }
	out := jsonResult{
		OK: result.OK, Path: result.Path, Loadable: result.Loadable() && !isDeleted(result), Score: result.Score, RulesVersion: rules.Version,
		ScannedFiles: append([]string{}, result.ScannedFiles...),
		Warnings:     convert(result.Findings, warning),
		Findings:     convert(result.Findings, finding),
		Problems:     convert(result.Problems, remarkJSON),
		Notes:        convert(result.Notes, remarkJSON),
		Capabilities: convert(result.Capabilities, capabilityJSON),
		Packages:     convert(result.Packages, packageJSON),
		Waived:       convert(result.Waived, func(w analyzer.Waived) jsonWaived { return jsonWaived{finding(w.Finding), w.Reason, w.Expires} }),
		Policy:       result.Policy, IgnoredFiles: result.IgnoredFiles,
	}
	if result.Changes != nil {
		out.Changes = convert(result.Changes, func(c analyzer.Change) jsonChange { return jsonChange{c, c.File, c.Line} })
	}
	if result.Manifest != nil {
		out.Manifest = manifestJSON(*result.Manifest)
	}
	return out
}

func manifestJSON(m plugin.Manifest) *jsonManifest {
	m.Description, m.DeclaredEndpoints = secret.Mask(m.Description), convert(m.DeclaredEndpoints, secret.Mask)
	out := &jsonManifest{Manifest: m}
	if m.Settings != nil {
		out.Settings = map[string]jsonSetting{}
	}
	for _, s := range m.Settings {
		out.Settings[s.Name] = jsonSetting{s.Type, secret.Mask(s.Description), s.Required, s.Secret}
	}
	return out
}

// warning puts the place before what a possible finding assumes, or it would read as part of the assumption.
func warning(f analyzer.Finding) string {
	seen, assumed := f.Message, ""
	if at := strings.Index(f.Message, ", assuming "); at >= 0 && isPossible(f) {
		seen, assumed = f.Message[:at], f.Message[at:]
	}
	return fmt.Sprintf("%s in %s:%d%s", seen, f.File, f.Line, assumed)
}

func findingJSON(f analyzer.Finding, rule rules.Rule) jsonFinding {
	return jsonFinding{
		Rule: rule.ID, Category: rule.Category, Severity: scoring.Severity(rule.Weight), Weight: rule.Weight, Confidence: f.Confidence,
		jsonPosition: positionOf(f.Location), EndLine: f.EndLine, EndColumn: f.EndColumn, Message: f.Message, Help: f.Help, Package: f.Package,
		Flow:  convert(f.Flow, func(s analyzer.Step) jsonStep { return jsonStep{positionOf(s.Location), s.Message} }),
		Fixes: convert(f.Fixes, fixJSON),
	}
}

func remarkJSON(r analyzer.Remark) jsonRemark {
	return jsonRemark{r.ID, positionOf(r.Location), r.Message, r.Help, convert(r.Fixes, fixJSON)}
}

func fixJSON(fix analyzer.Fix) jsonFix {
	edit := func(e analyzer.Edit) jsonEdit {
		return jsonEdit{positionOf(e.Location), e.EndLine, e.EndColumn, e.Text}
	}
	return jsonFix{fix.Description, fix.Safe, convert(fix.Edits, edit)}
}

func capabilityJSON(c analyzer.Capability) jsonCapability {
	out := jsonCapability{Kind: c.Kind, Name: c.Name, File: c.File, Line: c.Line}
	if c.Kind == "host" {
		out.Declared = &c.Declared
	}
	return out
}

func packageJSON(p analyzer.Package) jsonPackage {
	uses := convert(p.Uses, func(use analyzer.PackageUse) jsonUse { return jsonUse{use.Rule, use.Count, use.File, use.Line} })
	return jsonPackage{p.Name, p.Version, p.Integrity, uses, append([]string{}, p.Hosts...), append([]string{}, p.InstallScripts...)}
}

type jsonWriter struct{ out io.Writer }

func (w jsonWriter) Result(result *analyzer.Result) error {
	return plaintext.WriteJSON(w.out, JSON(result))
}

func (w jsonWriter) Failure(path string, cause error) error {
	return plaintext.WriteJSON(w.out, jsonFailure{Error: cause.Error(), Path: path, Warnings: []string{}, ScannedFiles: []string{}})
}

func (jsonWriter) Close() error { return nil }
