package fix

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
	"github.com/triggerfish/triggerfish/internal/scan/source"
	"github.com/triggerfish/triggerfish/internal/scan/text/hidden"
)

// Invisible mends a run of raw invisible characters. mayEscape is unset where an escape would be a finding too.
func (e *Editor) Invisible(module *modules.Module, start, end int, mayEscape bool) []plugin.Fix {
	if !e.mayEdit(module) {
		return nil
	}
	text, removal := module.Text, splice{start: start, end: end}
	remove := func(safe bool) []plugin.Fix { return newFix(module, "Delete the invisible characters.", safe, removal) }
	switch {
	case hidden.IsMessage(text[start:end]): // a person has to look at a plugin that hides text
	case module.Tree == nil:
		// Where they are what keeps the file from parsing, there is no meaning to keep. Inside a word they may stand for a space.
		inWord := start > 0 && end < len(text) && plaintext.IsWord(text[start-1]) && plaintext.IsWord(text[end])
		return remove(module.Fault != nil && start <= module.Fault.Start && module.Fault.Start < end && !inWord)
	case e.compilesAlike(module, func(tree *syntax.Tree) string { return tree.Code }, removal):
		return remove(true)
	case mayEscape:
		return append(e.escape(module, splice{start: start, end: end}), remove(false)...)
	}
	return remove(false)
}

// Joiners escapes the invisible character at a place, wherever the file needs it for an emoji or a word.
func (e *Editor) Joiners(module *modules.Module, at plugin.Location) []plugin.Fix {
	if !e.mayEdit(module) || module.Tree == nil {
		return nil
	}
	text := module.Text
	joiner, size := utf8.DecodeRuneInString(text[module.Lines().Offset(source.Position{Line: at.Line, Column: at.Column}):])
	if !unicode.Is(unicode.Cf, joiner) {
		return nil
	}
	var places []splice
	find := func(from, to int) {
		for offset, r := range text[from:to] {
			if r == joiner {
				places = append(places, splice{start: from + offset, end: from + offset + size})
			}
		}
	}
	done := 0
	for start, end := range hidden.Runs(text) { // those are findings, with fixes of their own
		find(done, start)
		done = end
	}
	find(done, len(text))
	return e.escape(module, places...)
}

// escape makes no fix where an escape means something else, as in JSX or a tagged template.
func (e *Editor) escape(module *modules.Module, places ...splice) []plugin.Fix {
	for i, place := range places {
		for _, unit := range utf16.Encode([]rune(module.Text[place.start:place.end])) {
			places[i].text += fmt.Sprintf(`\u%04X`, unit)
		}
	}
	// A regular expression is printed as it was written. An escape means the same there, unless a backslash comes before it.
	followsBackslash := func(place splice) bool { return strings.HasSuffix(module.Text[:place.start], `\`) }
	if len(places) == 0 || slices.ContainsFunc(places, followsBackslash) || !e.compilesAlike(module, withoutRegexes, places...) {
		return nil
	}
	return newFix(module, "Write the invisible characters as escapes.", true, places...)
}

func (e *Editor) compilesAlike(module *modules.Module, code func(*syntax.Tree) string, splices ...splice) bool {
	if len(module.Text) > e.budget {
		return false
	}
	edited := e.try(module, spliced(module.Text, splices...))
	return edited != nil && code(edited) == code(module.Tree)
}

func withoutRegexes(tree *syntax.Tree) string {
	var regexes []splice
	for _, node := range tree.Nodes {
		if node.Kind == syntax.Regex {
			regexes = append(regexes, splice{start: int(node.Start), end: int(node.End)})
		}
	}
	return spliced(tree.Code, regexes...)
}
