package intent

import (
	"strings"
	"unicode"
)

// The least blank space that pushes what follows out of a reviewer's sight. No indentation or table needs as much.
const (
	minPaddingLines   = 12
	minPaddingColumns = 160
)

const (
	lineBreaks = "\n\r\v\f\u0085\u2028\u2029"
	// blankLetters are the empty cell of Braille, and the fillers of Hangul.
	blankLetters = "\u2800\u3164\uFFA0"
)

// padding finds words that stand after a screenful of blank space.
func padding(text string) []Request {
	lines, columns, hasWords := 0, 0, false
	for at, r := range text {
		switch {
		case r == '\r' && strings.HasPrefix(text[at+1:], "\n"), r > '~' && unicode.In(r, unicode.Cf, unicode.Variation_Selector):
		case strings.ContainsRune(lineBreaks, r):
			lines, columns = lines+1, 0
		case r == '\t':
			columns += 4
		case r == '\u3000':
			columns += 2
		case unicode.IsSpace(r) || strings.ContainsRune(blankLetters, r):
			columns++
		case hasWords && (lines >= minPaddingLines || columns >= minPaddingColumns):
			words, _, _ := strings.Cut(text[at:], "\n")
			return []Request{{Kind: Pad, Start: at, End: at + len(words), Words: words}}
		default:
			lines, columns, hasWords = 0, 0, true
		}
	}
	return nil
}
