package analyzer

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/policy"
	"github.com/triggerfish/triggerfish/internal/scan/blame"
	"github.com/triggerfish/triggerfish/internal/scan/facts"
	"github.com/triggerfish/triggerfish/internal/scan/flow"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/rules"
	"github.com/triggerfish/triggerfish/internal/scan/rules/check"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// This file reads the tests that mod.ts cannot load. They get an analysis of their own, so that they cannot change the plugin's.

// testNote is the ID of a note on what a test uses.
const testNote = "test-file"

// tests is what was found in them.
type tests struct {
	files    []*source.File
	notes    []Remark
	outcomes []check.Outcome
}

// isIdleTest reports whether a file is a test that no import can load, so that it does not count.
func (a *analysis) isIdleTest(name string) bool {
	module, err := a.program.Named(name)
	return source.IsTest(name) && a.open == nil && (err != nil || !a.Reached[module])
}

func (j *job) readTests(ctx context.Context, of *analysis) (found tests, err error) {
	// A test that the plugin imports only as text has not been read as code.
	isRoot := func(name string) bool {
		return of.isIdleTest(name) || source.IsTest(name) && !of.program.IsParsed(name)
	}
	if j.snapshot.All(func(name string) bool { return !isRoot(name) }) {
		return found, nil
	}
	program := modules.LoadAlone(ctx, j.snapshot, isRoot, j.pool)
	defer program.Close()
	gathered, err := facts.Gather(ctx, program, flow.Options{Claim: j.snapshot.Claim, Sought: j.policy.APIs()})
	if err := cmp.Or(err, program.Err()); err != nil {
		return found, err
	}
	for _, module := range gathered.Modules {
		found.files = append(found.files, module.File)
	}
	judged := blame.Assign(gathered, program, blame.Options{Declared: of.declared})
	options := check.Options{Manifest: of.Manifest, Readable: of.Readable, Unreached: modules.AnyFile}
	for _, rule := range j.policy.Rules(of.subject) {
		outcome := check.Run(rule.Check, judged, options)
		if outcome.Err != nil {
			return found, policy.AsError(outcome.Err)
		}
		found.outcomes, found.notes = append(found.outcomes, outcome), append(found.notes, testNotes(rule.ID, outcome.Findings)...)
	}
	return found, nil
}

// testNotes gives one note for each file in which a rule fired.
func testNotes(rule string, findings []check.Finding) (notes []Remark) {
	byFile := map[string][]check.Finding{}
	for _, found := range findings {
		// A limit that the tests pass together is reported at mod.ts.
		if name := found.File.Name; source.IsTest(name) || rule == rules.Unscannable && name == source.Entry {
			byFile[name] = append(byFile[name], found)
		}
	}
	for _, inFile := range byFile {
		first := slices.MinFunc(inFile, func(x, y check.Finding) int { return x.Start - y.Start })
		message := first.What + " detected in a test"
		if len(inFile) > 1 {
			message += fmt.Sprintf(" (%d more in this file)", len(inFile)-1)
		}
		notes = append(notes, plugin.NewDiagnostic(testNote, first.Location(), message,
			"The rule "+rule+" does not count in a test that mod.ts cannot load, and such a test is never published."))
	}
	return notes
}

// whyUnloadedCounts ends the help for a finding in a file that no import of the plugin names.
func (a *analysis) whyUnloadedCounts(name string) string {
	module, err := a.program.Named(name)
	switch {
	case err != nil || a.Exports == nil || a.Reached[module] || name == modules.PackageJSON:
		return ""
	case a.open == nil:
		return " mod.ts never loads this file. If only tests use it, move it to tests/. If it is a script, move it out of the plugin."
	case source.IsTest(name):
		at := a.open.Span().Location()
		return fmt.Sprintf(" This test counts because the import at %s:%d could load any file.", at.File, at.Line)
	}
	return ""
}
