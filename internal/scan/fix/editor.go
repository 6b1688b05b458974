// Package fix works out the edits that mend a plugin's own files, and applies them to a text.
//
// A tree is made from esbuild's output, and not from the author's text. So each edit first checks that the text is what the tree
// suggests, and where that cannot be seen at a glance, the edited text is parsed again.
package fix

import (
	"cmp"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// maxTried bounds the text that one scan parses again. What is left without a fix gets one once the others are applied.
const maxTried = 4 << 20

// Editor makes the fixes of one scan. A nil Editor makes none. It is not safe for concurrent use.
type Editor struct {
	program *modules.Program
	budget  int
	// reads remembers isRead.
	reads map[string]bool
}

// NewEditor returns an Editor for a program whose trees have not been dropped.
func NewEditor(program *modules.Program) *Editor {
	return &Editor{program: program, budget: maxTried, reads: map[string]bool{}}
}

// mayEdit leaves out packages, the shared files of a monorepo, and a file whose every character is data.
func (e *Editor) mayEdit(module *modules.Module) bool {
	return e != nil && module != nil && !source.IsInstalled(module.Name) && !strings.HasPrefix(module.Name, "../") &&
		!module.ImportedAsText && module.NotText() == nil
}

// try returns the tree that a text would have in a module's place, or nil.
func (e *Editor) try(module *modules.Module, text string) *syntax.Tree {
	if len(text) > e.budget {
		return nil
	}
	e.budget -= len(text)
	tree, stopped := e.program.Try(module.Name, text)
	if stopped {
		e.budget = 0
	}
	return tree
}

// splice replaces the bytes from start to end.
type splice struct {
	start, end int
	text       string
}

func compareSplices(a, b splice) int { return cmp.Or(a.start-b.start, a.end-b.end) }

// spliced takes splices that are in order, and do not overlap.
func spliced(text string, splices ...splice) string {
	var out strings.Builder
	done := 0
	for _, s := range splices {
		out.WriteString(text[done:s.start] + s.text)
		done = s.end
	}
	return out.String() + text[done:]
}

// newFix gives each line break in the splices the file's own form.
func newFix(module *modules.Module, description string, safe bool, splices ...splice) []plugin.Fix {
	fix, lines := plugin.Fix{Description: description, Safe: safe}, module.Lines()
	for _, s := range slices.SortedStableFunc(slices.Values(splices), compareSplices) {
		start, end := lines.Position(s.start), lines.Position(s.end)
		at := plugin.Location{File: module.Name, Line: start.Line, Column: start.Column, EndLine: end.Line, EndColumn: end.Column}
		fix.Edits = append(fix.Edits, plugin.Edit{Location: at, Text: strings.ReplaceAll(s.text, "\n", lineBreak(module.Text))})
	}
	return []plugin.Fix{fix}
}

func lineBreak(text string) string {
	at := strings.IndexAny(text, source.EditorBreaks)
	switch {
	case at < 0:
		return "\n"
	case strings.HasPrefix(text[at:], "\r\n"):
		return "\r\n"
	}
	return text[at : at+1]
}

// indentAt returns the indentation of the line that an offset is on, and whether nothing else comes before the offset.
func indentAt(text string, offset int) (indent string, startsLine bool) {
	before := text[strings.LastIndexAny(text[:offset], source.EditorBreaks)+1 : offset]
	rest := strings.TrimLeft(before, " \t")
	return before[:len(before)-len(rest)], rest == ""
}

// written returns the author's text of a site, and where it stands.
func written(site modules.Site) (text string, start, end int) {
	span := site.Span()
	return span.File.Text[span.Start:span.End], span.Start, span.End
}

func sibling(of modules.Site, n syntax.ID) modules.Site {
	return modules.Site{Module: of.Module, Node: n}
}
