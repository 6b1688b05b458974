package phrase

import (
	"slices"
	"strings"
)

// Match is one place where a Pattern's words stand.
type Match struct {
	letters    *Letters
	start, end int
}

// Span returns the match's bytes in the text.
func (m Match) Span() (start, end int) { return m.letters.span(m.start, m.end) }

// Text returns the match as it is written.
func (m Match) Text() string {
	start, end := m.Span()
	return m.letters.text[start:end]
}

// Spaced reports whether the match has a space in it, unlike an identifier.
func (m Match) Spaced() bool {
	return slices.ContainsFunc(m.letters.gaps[m.start+1:m.end], func(g gap) bool { return g >= space })
}

// StartsClause reports whether punctuation or the start of the text comes before the match.
func (m Match) StartsClause() bool { return m.letters.gaps[m.start] >= clause }

// StartsLine reports whether a line break comes before the match.
func (m Match) StartsLine() bool { return m.letters.gaps[m.start] == newline }

// Words is a few words of a text, in reduced spelling.
type Words []string

// Has reports whether one of the words is in list, which is separated by spaces. "?" is an unreadable word.
func (w Words) Has(list string) bool {
	for wanted := range strings.FieldsSeq(list) {
		if wanted != string(unreadable) {
			wanted = reduce(wanted)
		}
		if slices.Contains(w, wanted) {
			return true
		}
	}
	return false
}

// Before returns up to count words that precede the match in its sentence, nearest first.
func (m Match) Before(count int) (words Words) {
	for end := m.start; end > 0 && len(words) < count && m.letters.gaps[end] < sentence; {
		start := end - 1
		for m.letters.gaps[start] == inWord {
			start--
		}
		words, end = append(words, string(m.letters.letters[start:end])), start
	}
	return words
}

// After returns up to count words that follow the match in its sentence.
func (m Match) After(count int) Words { return m.words(m.end, len(m.letters.letters), count) }

// Inside returns the match's own words.
func (m Match) Inside() Words { return m.words(m.start, m.end, m.end-m.start) }

func (m Match) words(from, to, count int) (words Words) {
	for at := from; at < to && len(words) < count && (at == m.start || m.letters.gaps[at] < sentence); {
		end := m.letters.wordEnd(at)
		words, at = append(words, string(m.letters.letters[at:end])), end
	}
	return words
}
