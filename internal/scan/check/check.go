// Package check carries the facts to a rule, and its findings back.
package check

import (
	"cmp"
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/facts"
	"github.com/triggerfish/triggerfish/internal/scan/manifest"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// MaxPerFile bounds the findings of one rule in one file.
const MaxPerFile = 100

// maxPerPackage bounds those in a package of a trusted plugin. Its tally has the number of all.
const maxPerPackage = 5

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
	// Counts is set for what the sandbox does not make harmless, so that it counts in a package too.
	Counts bool
	// InPackageHelp is a remedy that a package's user can follow.
	InPackageHelp string
}

// Tally is how often a rule fired in a package.
type Tally struct {
	Count int
	First source.Span
}

// Outcome is what one rule found.
type Outcome struct {
	// Findings are what counts, and Truncated is set if one was dropped for MaxPerFile.
	Findings  []Finding
	Truncated bool
	Tallies   map[*modules.Package]*Tally
}

// Pass is one rule's look at one plugin.
type Pass struct {
	*facts.Plugin
	// Manifest is nil when it is missing or cannot be read statically.
	Manifest *manifest.Manifest

	outcome    Outcome
	perFile    map[*source.File]int
	perPackage map[*modules.Package]int
	// reported has the index of each finding.
	reported map[place]int
	tallied  map[place]bool
}

type place struct {
	file  *source.File
	start int
	what  string
}

// Run returns what a rule's check reports. declared may be nil.
func Run(check func(*Pass), plugin *facts.Plugin, declared *manifest.Manifest) Outcome {
	p := &Pass{
		Plugin: plugin, Manifest: declared, outcome: Outcome{Tallies: map[*modules.Package]*Tally{}},
		perFile: map[*source.File]int{}, perPackage: map[*modules.Package]int{}, reported: map[place]int{}, tallied: map[place]bool{},
	}
	check(p)
	return p.outcome
}

// Sandboxed reports whether the manifest is readable and does not ask for trust.
func (p *Pass) Sandboxed() bool { return p.Manifest != nil && p.Manifest.Trust != manifest.Trusted }

// Report adds a finding, unless it is a repeat. A definite one replaces one that is only possible.
// In a package of a sandboxed plugin it is only tallied, unless it Counts.
func (p *Pass) Report(finding Finding) {
	key, owner := place{finding.File, finding.Start, finding.What}, p.PackageOf(finding.File)
	if owner != nil {
		p.tally(owner, key, func() source.Span { return finding.Span })
		if !finding.Counts && !p.hasRoomFor(owner) {
			return
		}
	}
	if index, repeated := p.reported[key]; repeated {
		if p.outcome.Findings[index].Assumed != nil && finding.Assumed == nil {
			p.outcome.Findings[index] = finding
		}
	} else if !p.Full(finding.File) {
		p.reported[key] = len(p.outcome.Findings)
		p.perFile[finding.File]++
		p.perPackage[owner]++
		p.outcome.Findings = append(p.outcome.Findings, finding)
	}
}

func (p *Pass) hasRoomFor(owner *modules.Package) bool {
	return !p.Sandboxed() && p.perPackage[owner] < maxPerPackage
}

func (p *Pass) tally(owner *modules.Package, key place, span func() source.Span) {
	if p.outcome.Tallies[owner] == nil {
		p.outcome.Tallies[owner] = &Tally{First: span()}
	}
	if !p.tallied[key] {
		p.tallied[key] = true
		p.outcome.Tallies[owner].Count++
	}
}

// Full reports whether the rule has all the findings in file that will be shown.
func (p *Pass) Full(file *source.File) bool {
	full := p.perFile[file] >= MaxPerFile
	p.outcome.Truncated = p.outcome.Truncated || full
	return full
}

// At reports a finding with the rule's own remedy.
func (p *Pass) At(place facts.Place, what string) { p.Advise(place, what, "") }

// Advise reports a finding with a remedy of its own.
func (p *Pass) Advise(at facts.Place, what, help string) {
	p.ReportAt(at, Finding{What: what, Help: help})
}

// ReportAt is Report for a place, whose position takes time to find.
func (p *Pass) ReportAt(at facts.Place, finding Finding) {
	if owner := at.Module.Package; owner != nil && !finding.Counts && p.Sandboxed() {
		p.tally(owner, place{at.Module.File, int(at.Node), finding.What}, at.Span)
	} else if !p.Full(at.Module.File) {
		finding.Span, finding.Assumed = at.Span(), cmp.Or(finding.Assumed, at.Assumed)
		p.Report(finding)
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
func (p *Pass) InStrings(find func(text string) []string, describe func(snippet string) Finding) {
	seen := map[string]bool{}
	look := func(text facts.Text, onlyNew bool) {
		reports := 0
		for _, snippet := range find(text.Value) {
			if (!onlyNew || !seen[snippet]) && reports < MaxPerFile && !p.Full(text.Module.File) {
				reports++
				finding := describe(snippet)
				finding.Span = Within(text, snippet)
				p.Report(finding)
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
