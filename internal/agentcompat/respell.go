package agentcompat

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
	"github.com/triggerfish/triggerfish/internal/scan/source"
	"github.com/triggerfish/triggerfish/internal/scan/text/hidden"
)

// A run may start inside an escape, which the first break must clear. Later breaks leave room for the five characters that each adds.
const firstBreak, breakEvery = 8, 30

var bigInteger = plaintext.Pattern(`^(0[box])?[0-9A-Fa-f]+n$`)

// Respell undoes, with escapes, the refusals that bundling has caused: esbuild decodes escapes, joins strings, drops types and
// adds paths. What the sources have as written stays, and so does a bundle that the agent accepts.
func Respell(bundle string, sources []string) string {
	if len(Refusals(&source.File{Text: bundle})) == 0 {
		return bundle
	}
	written := make([]*text, len(sources))
	for i, source := range sources {
		written[i] = newText(source)
	}
	current := newText(bundle)
	for _, p := range patterns {
		if respelled := p.respell(current, written); respelled != current.written && syntax.SameProgram(current.written, respelled) {
			current = newText(respelled)
		}
	}
	return current.written
}

// asWritten returns the matches that the authors wrote themselves.
func (p pattern) asWritten(sources []*text) map[string]bool {
	matches := map[string]bool{}
	for _, source := range sources {
		// A joiner in an author's comment must not keep a joiner that esbuild decoded.
		if p.kind == zeroWidth && !hidden.Any(source.written) {
			continue
		}
		for start, end := range p.find(source) {
			matches[source.written[start:end]] = true
		}
	}
	return matches
}

func (p pattern) respell(code *text, sources []*text) string {
	bundle := code.written
	authors := sync.OnceValue(func() map[string]bool { return p.asWritten(sources) })
	edits := map[int]string{} // by the offset of the character that each replaces
	escape := func(at int) {
		character, _ := utf8.DecodeRuneInString(bundle[at:])
		edits[at] = fmt.Sprintf(`\u%04X`, character)
	}
	for start, end := range p.find(code) {
		switch matched := bundle[start:end]; {
		case authors()[matched]:
		case p.kind == zeroWidth:
			escape(start)
		case p.kind == run:
			isNumber := bigInteger().MatchString(matched)
			for at := start + firstBreak; at < end-1; at += breakEvery {
				escape(at)
				if isNumber {
					edits[at] = "_" + bundle[at:at+1]
				}
			}
		default: // the last letter is in no keyword, where an escape is not allowed
			escape(start + strings.LastIndexFunc(matched, func(r rune) bool { return r < utf8.RuneSelf && plaintext.IsLetter(byte(r)) }))
		}
	}
	var out strings.Builder
	done := 0
	for _, at := range slices.Sorted(maps.Keys(edits)) {
		_, size := utf8.DecodeRuneInString(bundle[at:])
		out.WriteString(bundle[done:at] + edits[at])
		done = at + size
	}
	return out.String() + bundle[done:]
}
