package rules

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/scan/blame"
	"github.com/triggerfish/triggerfish/internal/scan/facts"
	"github.com/triggerfish/triggerfish/internal/scan/flow/builtins"
	"github.com/triggerfish/triggerfish/internal/scan/rules/check"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// maxShownPattern keeps a rule's description within what GitHub takes in SARIF.
const maxShownPattern = 200

func custom(id string, weight int, message, summary string, check func(*check.Pass)) Rule {
	return Rule{
		ID: id, Category: "policy", Weight: weight, Summary: summary, FiresOn: summary + ".",
		Reason: "It is a rule of the operator's policy.",
		Remedy: cmp.Or(message, "Do without it: the operator's policy has a rule against it."), check: check,
	}
}

// ForAPI is an operator's rule against a built-in, which the analysis must have been told to seek.
func ForAPI(id string, weight int, message, api string) Rule {
	return custom(id, weight, message, "`"+api+"` is used", func(p *check.Pass) {
		for _, reference := range p.Standing(p.Sought, func(named blame.Reference) bool { return builtins.Matches(api, named.Name) }) {
			what := describeAPI(reference.Name)
			if owner, isComputed := strings.CutSuffix(reference.Name, ".*"); isComputed {
				what = "a member of " + owner + " chosen at run time"
				if api != reference.Name {
					reference.Assumed = cmp.Or(reference.Assumed, &facts.Assumption{Site: reference.Site, That: "it leads to " + api})
				}
			}
			p.ReportAt(reference.Place, check.Finding{What: what, Flow: reference.Flow})
		}
	})
}

// ForText is an operator's rule against a pattern in a plugin's files, and in the strings that its code makes.
func ForText(id string, weight int, message string, pattern *regexp.Regexp) Rule {
	describe := func(snippet string) check.Finding { return check.Finding{What: "the text " + quote(snippet)} }
	return custom(id, weight, message, "A text matches `"+plaintext.Cut(pattern.String(), maxShownPattern)+"`", func(p *check.Pass) {
		search := startSearch(pattern)
		defer search.end()
		written := map[*source.File]map[string]bool{}
		for _, module := range p.Modules {
			if module.Binary || p.Spares(p.PackageOf(module.File)) {
				continue
			}
			written[module.File] = map[string]bool{}
			for start, end := range search.matches(module.Text) {
				finding := describe(module.Text[start:end])
				finding.Span, written[module.File][finding.What] = source.Span{File: module.File, Start: start, End: end}, true
				p.Report(finding)
				if p.Full(module.File) {
					break
				}
			}
		}
		p.InTexts(func(text facts.Text) (snippets []string) {
			if written[text.Module.File] == nil {
				return nil
			}
			for start, end := range search.matches(text.Value) {
				snippets = append(snippets, text.Value[start:end])
				if len(snippets) == check.MaxPerFile {
					break
				}
			}
			return snippets
		}, func(text facts.Text, snippet string) {
			if finding := describe(snippet); !written[text.Module.File][finding.What] {
				finding.Span = check.Within(text, snippet)
				p.Report(finding)
			}
		})
		if search.late {
			p.Fail(fmt.Errorf("the policy's rule %s did not finish in %s: make its pattern simpler, with fewer or shorter repeats", id,
				searchPatience))
		}
	})
}
