package analyzer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/triggerfish/triggerfish/internal/scan/check"
	"github.com/triggerfish/triggerfish/internal/scan/facts"
	"github.com/triggerfish/triggerfish/internal/scan/flow"
	"github.com/triggerfish/triggerfish/internal/scan/manifest"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/room"
	"github.com/triggerfish/triggerfish/internal/scan/rules"
	"github.com/triggerfish/triggerfish/internal/scan/source"
	"github.com/triggerfish/triggerfish/scoring"
)

// manyFiles is the size from which it pays to run the rules side by side.
const manyFiles = 16

// analysis is the facts about a plugin, and what it says of itself.
type analysis struct {
	*facts.Plugin
	manifest.Definition
	program  *modules.Program
	problems []manifest.Problem
}

func analyze(ctx context.Context, program *modules.Program, claim *room.Claim, dir string) (*analysis, error) {
	plugin, err := facts.Gather(ctx, program, flow.Options{Claim: claim})
	if err != nil {
		return nil, err
	}
	a := &analysis{Plugin: plugin, program: program}
	if a.Exports != nil {
		a.Exports.Dir = dir
		a.Definition, a.problems = manifest.Validate(*a.Exports)
	}
	return a, nil
}

func (a *analysis) sandboxed() bool { return a.Manifest != nil && a.Manifest.Trust != manifest.Trusted }

// isShown reports whether a site is the author's business. In a sandboxed plugin, a package's line of the report speaks for it.
func (a *analysis) isShown(site facts.Site) bool { return !a.sandboxed() || !facts.InPackage(site) }

func (a *analysis) declared() manifest.Endpoints {
	if a.Manifest == nil {
		return nil
	}
	return manifest.ParseEndpoints(a.Manifest.DeclaredEndpoints)
}

func (a *analysis) result(path string) *Result {
	result := &Result{
		Path: path, Manifest: (*Manifest)(a.Manifest), Tools: publicTools(a.Tools), SystemPrompt: a.SystemPrompt, program: a.program,
		Problems: a.allProblems(), Notes: a.notes(), Capabilities: a.capabilities(),
	}
	for _, module := range a.Modules {
		result.ScannedFiles = append(result.ScannedFiles, module.Name)
	}
	all := rules.All()
	outcomes := make([]check.Outcome, len(all))
	var checks sync.WaitGroup
	for i, rule := range all {
		run := func() { outcomes[i] = check.Run(rule.Check, a.Plugin, a.Manifest) }
		if len(a.Modules) < manyFiles {
			run()
		} else {
			checks.Go(run)
		}
	}
	checks.Wait()
	var weights []int
	for i, rule := range all {
		if len(outcomes[i].Findings) > 0 {
			weights = append(weights, rule.Weight)
		}
		for _, finding := range outcomes[i].Findings {
			result.Findings = append(result.Findings, a.finding(rule, finding))
		}
	}
	slices.SortStableFunc(result.Findings, func(x, y Finding) int { return compareLocations(x.Location, y.Location) })
	result.Packages = a.packages(all, outcomes)
	if slices.ContainsFunc(outcomes, func(o check.Outcome) bool { return o.Truncated }) {
		result.Notes = append(result.Notes, Remark{
			ID: "findings-omitted", Location: locate(source.Span{File: &source.File{Name: source.Entry}}),
			Message: fmt.Sprintf("only %d findings of one rule in one file are listed", check.MaxPerFile), Help: "Mend these, and scan again.",
		})
	}
	result.Score, result.OK = scoring.Judge(weights)
	return result
}

func (a *analysis) finding(rule rules.Rule, found check.Finding) Finding {
	finding := Finding{Rule: rule.ID, Location: locate(found.Span), Message: found.What + " detected", Help: cmp.Or(found.Help, rule.Remedy), Confidence: "definite"}
	if owner := a.PackageOf(found.File); owner != nil {
		finding.Package, finding.Help = owner.String(), a.packageHelp(owner, found)
	} else if source.IsInstalled(found.File.Name) {
		finding.Help = a.installedHelp(finding.Help)
	}
	if module, err := a.program.Named(found.File.Name); err == nil && a.Exports != nil && !a.Reached[module] {
		finding.Help += " mod.ts never loads this file: if it is a test or a script, move it out of the plugin's directory."
	}
	if assumed := found.Assumed; assumed != nil {
		finding.Confidence, finding.Message = "possible", finding.Message+", assuming "+assumed.That
		found.Flow = withAssumption(found.Flow, *assumed)
	}
	for _, step := range found.Flow {
		finding.Flow = append(finding.Flow, Step{locate(step.Span()), step.Message})
	}
	if found.Assumed != nil && len(found.Flow) < 2 {
		finding.Flow = append(finding.Flow, Step{finding.Location, "it is used here"})
	}
	return finding
}

// withAssumption puts the step that was assumed before the last of steps, unless it is in code that was not seen.
func withAssumption(steps []facts.Step, assumed facts.Assumption) []facts.Step {
	if assumed.Module == nil {
		return steps
	}
	return slices.Insert(steps, max(0, len(steps)-1), facts.Step{Site: assumed.Site, Message: "it is assumed that " + assumed.That})
}

func locate(span source.Span) Location {
	lines := span.File.Lines()
	start, end := lines.Position(span.Start), lines.Position(span.End)
	if span.End <= span.Start {
		end.Column++
	}
	return Location{span.File.Name, start.Line, start.Column, end.Line, end.Column}
}

func compareLocations(a, b Location) int {
	return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
}
