package agentcompat

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

const maxQuoted = 60

// NoPackages is the message of the note on a plugin that imports one.
const NoPackages = "the agent's own loader fetches no package"

// Refusal is the first place in a file where one pattern counts against a plugin.
type Refusal struct {
	source.Span
	Message, Help string
	weight        int
}

// Reads reports whether the agent's scanner reads a plugin's file: it looks in no subdirectory.
func Reads(name string) bool { return strings.HasSuffix(name, ".ts") && !strings.Contains(name, "/") }

// Refusals returns what the agent's scanner would reject the files for. Moderate matches are left out unless they reject by themselves.
func Refusals(files ...*source.File) (refusals []Refusal) {
	score := 0
	for _, file := range files {
		if bytes.HasPrefix(file.Raw, []byte("\uFEFF")) {
			refusals = append(refusals, Refusal{source.Span{File: file},
				"the agent's own scanner rejects a byte-order mark, and its client drops one before it compares checksums", "Save the file without one.", critical})
		}
		text := newText(file.Text)
		for _, p := range patterns {
			first, count := source.Span{File: file}, 0
			for start, end := range p.find(text) {
				if count++; count == 1 || start < first.Start {
					first.Start, first.End = start, end
				}
			}
			if count == 0 {
				continue
			}
			if refusals = append(refusals, p.refusal(first, count)); p.weight == moderate {
				score += p.weight
			}
		}
	}
	return slices.DeleteFunc(refusals, func(r Refusal) bool { return r.weight == moderate && score < threshold })
}

func (p pattern) refusal(first source.Span, count int) Refusal {
	matched := first.File.Text[first.Start:first.End]
	what, help := fmt.Sprintf("the text %q", plaintext.Cut(strings.Join(strings.Fields(matched), " "), maxQuoted)), ""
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
	message := "the agent's own scanner rejects " + what
	if p.weight == moderate {
		message = fmt.Sprintf("the agent's own scanner scores %d for %s, and rejects this plugin for reaching %d", moderate, what, threshold)
	}
	if count > 1 {
		message += fmt.Sprintf(" (%d more in this file)", count-1)
	}
	return Refusal{first, message, help, p.weight}
}
