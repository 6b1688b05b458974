// Package check carries the facts to a rule, and its findings back.
package check

import (
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/facts"
	"github.com/triggerfish/triggerfish/internal/scan/manifest"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// MaxPerFile bounds the findings of one rule in one file.
const MaxPerFile = 100

// Finding is what a rule reports.
type Finding struct {
	source.Span
	// What completes "… detected".
	What string
	// Help replaces the rule's remedy.
	Help string
	Flow []facts.Step
	// Assumed is nil for a finding that is definite.
	Assumed *facts.Assumption
}

// Pass is one rule's look at one plugin.
type Pass struct {
	*facts.Plugin
	// Manifest is nil when it is missing or cannot be read statically.
	Manifest *manifest.Manifest

	findings []Finding
	perFile  map[*source.File]int
	// reported has the index of each finding.
	reported  map[place]int
	truncated bool
}

type place struct {
	file  *source.File
	start int
	what  string
}

// Run returns what a rule's check reports, and whether a finding was dropped for MaxPerFile. declared may be nil.
func Run(check func(*Pass), plugin *facts.Plugin, declared *manifest.Manifest) (findings []Finding, truncated bool) {
	p := &Pass{Plugin: plugin, Manifest: declared, perFile: map[*source.File]int{}, reported: map[place]int{}}
	check(p)
	return p.findings, p.truncated
}

// Sandboxed reports whether the manifest is readable and does not ask for trust.
func (p *Pass) Sandboxed() bool { return p.Manifest != nil && p.Manifest.Trust != manifest.Trusted }

// Report adds a finding, unless it is a repeat. A definite one replaces one that is only possible.
func (p *Pass) Report(finding Finding) {
	key := place{finding.File, finding.Start, finding.What}
	if index, repeated := p.reported[key]; repeated {
		if p.findings[index].Assumed != nil && finding.Assumed == nil {
			p.findings[index] = finding
		}
	} else if !p.Full(finding.File) {
		p.reported[key] = len(p.findings)
		p.perFile[finding.File]++
		p.findings = append(p.findings, finding)
	}
}

// Full reports whether the rule has all the findings in file that will be shown.
func (p *Pass) Full(file *source.File) bool {
	full := p.perFile[file] >= MaxPerFile
	p.truncated = p.truncated || full
	return full
}

// At reports a finding with the rule's own remedy.
func (p *Pass) At(place facts.Place, what string) { p.Advise(place, what, "") }

// Advise reports a finding with a remedy of its own.
func (p *Pass) Advise(place facts.Place, what, help string) {
	if !p.Full(place.Module.File) {
		p.Report(Finding{Span: place.Span(), What: what, Help: help, Assumed: place.Assumed})
	}
}

// Within returns the place of snippet in the literal that made text, or else that of the literal.
func Within(text facts.Text, snippet string) source.Span {
	span := text.Span()
	// Escapes and CRLF make the source longer than the value, but not by much.
	window := span.File.Text[span.Start:min(len(span.File.Text), span.Start+2*len(text.Value)+len(snippet))]
	if at := strings.Index(window, snippet); at >= 0 {
		span.Start, span.End = span.Start+at, span.Start+at+len(snippet)
	}
	return span
}

// InStrings reports what find picks out of the literals, of imported text, and
// of the texts built from constants. A built text counts only for what its parts don't show.
func (p *Pass) InStrings(find func(text string) []string, describe func(snippet string) string) {
	seen := map[string]bool{}
	look := func(text facts.Text, onlyNew bool) {
		reports := 0
		for _, snippet := range find(text.Value) {
			if (!onlyNew || !seen[snippet]) && reports < MaxPerFile && !p.Full(text.Module.File) {
				reports++
				p.Report(Finding{Span: Within(text, snippet), What: describe(snippet)})
			}
			seen[snippet] = true
		}
	}
	for _, text := range p.Literals() {
		look(text, false)
	}
	for _, module := range p.Modules {
		if module.ImportedAsText {
			look(facts.Text{Site: facts.Site{Module: module}, Value: module.Text}, true)
		}
	}
	for _, text := range p.Folded() {
		look(text, true)
	}
}
