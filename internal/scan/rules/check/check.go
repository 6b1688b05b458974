// Package check carries the facts to a rule, and its findings back.
package check

import (
	"cmp"

	"github.com/triggerfish/triggerfish/internal/packages/advisory"
	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/blame"
	"github.com/triggerfish/triggerfish/internal/scan/facts"
	"github.com/triggerfish/triggerfish/internal/scan/fix"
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
	// Secret is a value that no message may show.
	Secret string
	// About is the name@version of the package that a finding in own code is against.
	About string
	// Fix, if set, is called once it is known that the finding counts.
	Fix func(*fix.Editor) []plugin.Fix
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
	// Err is why the rule could not finish.
	Err error
}

// Options is what a rule knows besides the facts.
type Options struct {
	// Manifest is nil when it is missing or cannot be read statically.
	Manifest *plugin.Manifest
	// Readable is as much of it as can be read, and nil when it is missing.
	Readable *plugin.Manifest
	Tools    []plugin.Tool
	// Malware is what the user's registry has called so.
	Malware map[advisory.Release]advisory.Advisory
	// Unreached reports whether mod.ts can never load a file. It may be nil.
	Unreached func(file string) bool
	// Waived reports whether the rule's findings in a file will be waived, so that they cannot stand for others. It may be nil.
	Waived func(*source.File) bool
}

// Pass is one rule's look at one plugin.
type Pass struct {
	*blame.Plugin
	Options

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

// Run returns what a rule's check reports.
func Run(check func(*Pass), judged *blame.Plugin, options Options) Outcome {
	p := &Pass{
		Plugin: judged, Options: options, outcome: Outcome{Tallies: map[*modules.Package]*Tally{}},
		perFile: map[*source.File]int{}, perPackage: map[*modules.Package]int{}, reported: map[place]int{}, tallied: map[place]bool{},
	}
	check(p)
	return p.outcome
}

// Sandboxed reports whether the manifest is readable and does not ask for trust.
func (p *Pass) Sandboxed() bool { return p.Manifest != nil && p.Manifest.Trust != plugin.Trusted }

// CouldLoad reports whether loading mod.ts may come to run a module.
func (p *Pass) CouldLoad(module *modules.Module) bool {
	return p.Unreached == nil || !p.Unreached(module.Name)
}

func (p *Pass) isWaived(file *source.File) bool { return p.Waived != nil && p.Waived(file) }

// Standing returns those of the references that pick takes, and that are to be reported.
func (p *Pass) Standing(references []blame.Reference, pick func(blame.Reference) bool) (picked []blame.Reference) {
	for _, reference := range references {
		if pick(reference) {
			picked = append(picked, reference)
		}
	}
	return blame.Standing(picked, p.isWaived)
}

// Fail says that the rule could not finish, which leaves the plugin without a verdict.
func (p *Pass) Fail(err error) { p.outcome.Err = err }

// Report adds a finding, unless it is a repeat. A definite one replaces one that is only possible.
// In a package that is spared it is only tallied, unless it Counts.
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
	} else if finding.About != "" || !p.Full(finding.File) {
		p.reported[key] = len(p.outcome.Findings)
		if finding.About == "" { // it has a waiver of its own, so it neither takes nor needs the file's room
			p.perFile[finding.File]++
		}
		p.perPackage[owner]++
		p.outcome.Findings = append(p.outcome.Findings, finding)
	}
}

func (p *Pass) hasRoomFor(owner *modules.Package) bool {
	return !p.Spares(owner) && p.perPackage[owner] < maxPerPackage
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
	if owner := blame.PackageAt(at.Site); p.Spares(owner) && !finding.Counts {
		p.tally(owner, place{at.Module.File, int(at.Node), finding.What}, at.Span)
	} else if finding.About != "" || !p.Full(at.Module.File) {
		finding.Span, finding.Assumed = at.Span(), cmp.Or(finding.Assumed, at.Assumed)
		p.Report(finding)
	}
}
