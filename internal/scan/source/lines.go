package source

import (
	"sort"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// The characters that end a line. CRLF always counts once.
const (
	EditorBreaks     = "\n\r"
	JavaScriptBreaks = "\n\r\u2028\u2029"
)

// markSpacing bounds the cost of a look-up in a minified file.
const markSpacing = 256

// Position is a line and a column in UTF-16 units, both from 1.
type Position struct{ Line, Column int }

func (p Position) before(q Position) bool {
	return p.Line < q.Line || p.Line == q.Line && p.Column < q.Column
}

type mark struct {
	offset int
	Position
}

// Lines converts between byte offsets and positions in one text.
type Lines struct {
	text   string
	breaks string
	marks  []mark
}

// NewLines indexes text, whose lines end at any of breaks.
func NewLines(text, breaks string) *Lines {
	lines := &Lines{text: text, breaks: breaks}
	at := mark{Position: Position{1, 1}}
	for {
		lines.marks = append(lines.marks, at)
		if at.offset == len(text) {
			return lines
		}
		for stop := min(at.offset+markSpacing, len(text)); at.offset < stop; {
			if b := text[at.offset]; b > '\r' && b < utf8.RuneSelf {
				at.offset, at.Column = at.offset+1, at.Column+1
			} else {
				at = lines.step(at)
			}
		}
	}
}

// step moves past one character.
func (l *Lines) step(at mark) mark {
	if b := l.text[at.offset]; b > '\r' && b < utf8.RuneSelf {
		return mark{at.offset + 1, Position{at.Line, at.Column + 1}}
	}
	r, size := utf8.DecodeRuneInString(l.text[at.offset:])
	if strings.HasPrefix(l.text[at.offset:], "\r\n") {
		size = 2
	}
	if strings.ContainsRune(l.breaks, r) {
		return mark{at.offset + size, Position{at.Line + 1, 1}}
	}
	return mark{at.offset + size, Position{at.Line, at.Column + utf16.RuneLen(r)}}
}

// Position returns where the byte at offset stands.
func (l *Lines) Position(offset int) Position {
	at := l.marks[max(sort.Search(len(l.marks), func(i int) bool { return l.marks[i].offset > offset })-1, 0)]
	for at.offset < min(offset, len(l.text)) {
		at = l.step(at)
	}
	return at.Position
}

// Offset returns the first byte at or after position.
func (l *Lines) Offset(position Position) int {
	at := l.marks[max(sort.Search(len(l.marks), func(i int) bool { return position.before(l.marks[i].Position) })-1, 0)]
	for at.offset < len(l.text) && at.before(position) {
		at = l.step(at)
	}
	return at.offset
}
