package check

import (
	"slices"
	"strings"
	"sync"

	"github.com/triggerfish/triggerfish/internal/scan/facts"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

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

// Origin is Within for a text that may be built from parts: it prefers the literal that has the whole snippet.
func (p *Pass) Origin(text facts.Text, snippet string) source.Span {
	span := Within(text, snippet)
	if span.File.Text[span.Start:span.End] == snippet {
		return span
	}
	for _, part := range p.Literals() {
		if len(part.Value) < len(text.Value) && strings.Contains(part.Value, snippet) && strings.Contains(text.Value, part.Value) {
			return Within(part, snippet)
		}
	}
	return span
}

// ForModel returns a test for whether find picks a snippet out of a text that the model reads.
// No sandbox keeps such a snippet from it, so it counts in a package too.
func (p *Pass) ForModel(find func(text string) []string) func(snippet string) bool {
	snippets := sync.OnceValue(func() map[string]bool {
		found, searched := map[string]bool{}, map[string]bool{}
		for _, text := range p.ModelTexts {
			if !searched[text.Value] {
				searched[text.Value] = true
				for _, snippet := range find(text.Value) {
					found[snippet] = true
				}
			}
		}
		return found
	})
	return func(snippet string) bool { return p.HasPackages && snippets()[snippet] }
}

// InStrings reports what find picks out of the texts of InTexts.
func (p *Pass) InStrings(find func(text string) []string, describe func(snippet string) Finding) {
	isForModel := p.ForModel(find)
	p.InTexts(func(text facts.Text) []string { return find(text.Value) }, func(text facts.Text, snippet string) {
		finding := describe(snippet)
		finding.Span, finding.Counts = Within(text, snippet), isForModel(snippet)
		p.Report(finding)
	})
}

// InTexts calls report with what find picks out of the literals, of imported text, and
// of the texts built from constants. A built text counts only for what its parts don't show.
func (p *Pass) InTexts(find func(facts.Text) []string, report func(text facts.Text, snippet string)) {
	// What is waived speaks only for a text that it is a part of.
	seen, waived := map[string]bool{}, map[string][]string{}
	look := func(text facts.Text, onlyNew bool) {
		reports := 0
		for _, snippet := range find(text) {
			isPart := func(part string) bool { return strings.Contains(text.Value, part) }
			isNew := !onlyNew || !seen[snippet] && !slices.ContainsFunc(waived[snippet], isPart)
			if isNew && reports < MaxPerFile && !p.Full(text.Module.File) {
				reports++
				report(text, snippet)
			}
			if !p.isWaived(text.Module.File) {
				seen[snippet] = true
			} else if isNew && len(waived[snippet]) < MaxPerFile {
				waived[snippet] = append(waived[snippet], ConstantPart(text.Value, snippet))
			}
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

// ConstantPart returns the stretch of text, between holes, that has snippet.
func ConstantPart(text, snippet string) string {
	for part := range strings.SplitSeq(text, facts.Hole) {
		if strings.Contains(part, snippet) {
			return part
		}
	}
	return text
}
