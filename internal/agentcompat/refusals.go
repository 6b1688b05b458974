package agentcompat

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

const maxQuoted = 60

// NoPackages is the message of the note on a plugin that imports one.
const NoPackages = "the agent's own loader fetches no package"

// Refuses is the ID of a note on something that we accept, and the agent's own loader, scanner or client does not.
const Refuses = "agent-refuses"

// Reads reports whether the agent's scanner reads a plugin's file: it looks in no subdirectory.
func Reads(name string) bool { return strings.HasSuffix(name, ".ts") && !strings.Contains(name, "/") }

// Refusals returns what the agent's scanner would reject the files for, at the first match of each pattern in each file.
// Moderate matches are left out unless together they reject the plugin.
func Refusals(files ...*source.File) []plugin.Diagnostic {
	var all, criticalOnly []plugin.Diagnostic
	score := 0
	add := func(weight int, at source.Span, message, help string) {
		all = append(all, plugin.NewDiagnostic(Refuses, at.Location(), message, help))
		if weight == moderate {
			score += weight
		} else {
			criticalOnly = append(criticalOnly, all[len(all)-1])
		}
	}
	for _, file := range files {
		if bytes.HasPrefix(file.Raw, []byte("\uFEFF")) {
			const message = "the agent's own scanner rejects a byte-order mark, and its client drops one before it compares checksums"
			add(critical, source.Span{File: file}, message, "Save the file without one.")
		}
		text := newText(file.Text)
		for _, p := range patterns {
			first, count := source.Span{File: file}, 0
			for start, end := range p.find(text) {
				count++
				if count == 1 || start < first.Start {
					first.Start, first.End = start, end
				}
			}
			if count > 0 {
				message, help := p.describe(first, count)
				add(p.weight, first, message, help)
			}
		}
	}
	if score < threshold {
		return criticalOnly
	}
	return all
}

func (p pattern) describe(first source.Span, count int) (message, help string) {
	matched := first.File.Text[first.Start:first.End]
	what := fmt.Sprintf("the text %q", plaintext.Cut(strings.Join(strings.Fields(matched), " "), maxQuoted))
	switch p.kind {
	case call:
		help = "It matches comments, strings and methods of that name too. Reword or rename this, or do without it."
	case words:
		help = "It matches comments and strings alike, whatever they mean. Reword this."
	case zeroWidth:
		character, _ := utf8.DecodeRuneInString(matched)
		what, help = fmt.Sprintf("a raw %U, even in an emoji or a word that needs it", character), fmt.Sprintf(`Write it as \u%04X.`, character)
	case run: // not quoted, as it may be a key
		what, help = fmt.Sprintf("a run of %d or more letters, digits, + and /", longRun), "Shorten the name, or split the string or the URL."
	}
	message = "the agent's own scanner rejects " + what
	if p.weight == moderate {
		message = fmt.Sprintf("the agent's own scanner scores %d for %s, and rejects this plugin for reaching %d", moderate, what, threshold)
	}
	if count > 1 {
		message += fmt.Sprintf(" (%d more in this file)", count-1)
	}
	return message, help
}
