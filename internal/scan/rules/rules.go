// Package rules is what the scanner looks for. Each rule is one file: its
// documentation, and a short check over the facts about a plugin.
package rules

import (
	"strings"

	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/blame"
	"github.com/triggerfish/triggerfish/internal/scan/facts"
	"github.com/triggerfish/triggerfish/internal/scan/fix"
	"github.com/triggerfish/triggerfish/internal/scan/flow/builtins"
	"github.com/triggerfish/triggerfish/internal/scan/rules/check"
	"github.com/triggerfish/triggerfish/internal/scan/text/secret"
)

// Rule is one thing that the scanner looks for. The public package rules explains the fields.
type Rule struct {
	ID, Category                     string
	Weight                           int
	Summary, FiresOn, Reason, Remedy string
	Before, After                    string

	// check looks for what the table of built-ins cannot say; those that it lists under ID need none.
	check func(*check.Pass)
	// fix, if set, mends a place that names one of those built-ins.
	fix func(*fix.Editor, facts.Site) []plugin.Fix
	// exempt picks the plugins that the rule does not apply to.
	exempt func(*check.Pass) bool
}

// Description has the fields of the public Rule, to which it converts.
type Description struct {
	ID, Category                     string
	Weight                           int
	Summary, FiresOn, Reason, Remedy string
	Before, After                    string
}

// Describe returns all of the rule but its check.
func (r Rule) Describe() Description {
	return Description{r.ID, r.Category, r.Weight, r.Summary, r.FiresOn, r.Reason, r.Remedy, r.Before, r.After}
}

// All returns the rules, heaviest first.
func All() []Rule {
	return []Rule{
		evalRule, functionConstructor, atob, promptInjection, subprocess, invisibleUnicode, networkListener, rawSocket,
		nativeCode, shellPipeline, opaqueAccess, secretExfiltration, credentialTheft, tampering, globalPatch, knownMalware, unscannable,
		environment, filesystem, remoteImport, rot13, base64Rule, undeclaredEndpoint,
		persistence, systemInfo, wasm, hardcodedSecret,
	}
}

// Check reports what the rule finds.
func (r Rule) Check(p *check.Pass) {
	if r.exempt != nil && r.exempt(p) {
		return
	}
	for _, reference := range p.Standing(p.References, func(named blame.Reference) bool { return named.Rule == r.ID }) {
		what := describeAPI(reference.Name)
		if reference.OnImport {
			what = "a call of " + what + " on import"
		}
		finding := check.Finding{What: what, Flow: reference.Flow, Counts: reference.OnImport}
		if r.fix != nil {
			finding.Fix = func(editor *fix.Editor) []plugin.Fix { return r.fix(editor, reference.Site) }
		}
		p.ReportAt(reference.Place, finding)
	}
	if r.check != nil {
		r.check(p)
	}
}

func describeAPI(name string) string {
	if name == "eval" || name == "atob" || name == "btoa" {
		return name + "()"
	}
	if member, ok := strings.CutPrefix(name, builtins.ModuleObject); ok {
		return "module" + member
	}
	return name
}

const maxExcerpt = 60

// quote returns the start of a plugin's text, on one line and in quotes.
func quote(text string) string { return quoteUpTo(text, maxExcerpt) }

func quoteUpTo(text string, length int) string {
	// A secret is masked before it is cut, after which it could not be told.
	text = strings.ReplaceAll(secret.Mask(text[:min(len(text), 8*length)]), facts.Hole, "${…}")
	characters := []rune(strings.Join(strings.Fields(text), " "))
	if len(characters) > length {
		characters = append(characters[:length], '…')
	}
	return `"` + string(characters) + `"`
}
