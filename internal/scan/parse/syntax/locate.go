package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-sourcemap/sourcemap"

	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// Locator finds a tree's nodes in the text that the author wrote.
type Locator struct {
	tree               *Tree
	text               string
	mappings           *sourcemap.Consumer
	compiled, original *source.Lines
}

// NewLocator indexes the source map of a tree that was parsed from text.
func NewLocator(tree *Tree, text string) *Locator {
	mappings, _ := sourcemap.Parse("", tree.SourceMap) // nil for code with no token, whose map is refused
	return &Locator{
		tree: tree, text: text, mappings: mappings,
		compiled: source.NewLines(tree.Code, source.JavaScriptBreaks),
		original: source.NewLines(text, source.JavaScriptBreaks),
	}
}

// Span returns n's bytes in the author's text. A source map has only the starts
// of tokens, so the span runs to the end of n's last token.
func (l *Locator) Span(n ID) (start, end int) {
	first := n
	for l.tree.startsWithChild(first) {
		first++
	}
	start = l.offset(int(l.tree.Nodes[first].Start))
	last := start
	switch node := l.tree.Nodes[n]; node.Kind {
	case Member:
		last = l.offset(int(l.tree.Nodes[l.tree.Last(n)].Start))
	case Index, Call, New, Array, Object:
		last = l.offset(int(node.End - 1))
	case Binary, Spread:
		_, end = l.Span(l.tree.Last(n))
	}
	return start, max(end, tokenEnd(l.text, max(start, last)))
}

// startsWithChild picks the nodes that may begin with a parenthesis, which has no mapping.
func (t *Tree) startsWithChild(n ID) bool {
	switch t.Kind(n) {
	case Member, Index, Call, Binary, Conditional, Sequence, Assign, AssignOperation, ComputedKey:
		return true
	}
	return false
}

func (l *Locator) offset(compiled int) int {
	if l.mappings == nil {
		return 0
	}
	at := l.compiled.Position(compiled)
	_, _, line, column, ok := l.mappings.Source(at.Line, at.Column-1)
	if !ok {
		return 0
	}
	return l.original.Offset(source.Position{Line: line, Column: column + 1})
}

// tokenEnd returns the end of the name, string or single character at start, within its line.
func tokenEnd(text string, start int) int {
	if start >= len(text) {
		return len(text)
	}
	if quote := text[start]; quote == '"' || quote == '\'' || quote == '`' {
		for i := start + 1; i < len(text); i++ {
			switch text[i] {
			case '\\':
				i++
			case quote:
				return i + 1
			case '\n', '\r':
				return i
			}
		}
		return len(text)
	}
	length := strings.IndexFunc(text[start:], func(r rune) bool {
		return !unicode.In(r, unicode.L, unicode.M, unicode.Nd) && !strings.ContainsRune(`_$#\`, r)
	})
	if length < 0 {
		return len(text)
	}
	_, first := utf8.DecodeRuneInString(text[start:])
	return start + max(length, first)
}
