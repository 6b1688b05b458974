package plaintext

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// IsDigit reports whether b is an ASCII digit.
func IsDigit(b byte) bool { return b >= '0' && b <= '9' }

// IsLower reports whether b is a small ASCII letter.
func IsLower(b byte) bool { return b >= 'a' && b <= 'z' }

// IsLetter reports whether b is an ASCII letter.
func IsLetter(b byte) bool { return IsLower(b | 0x20) }

// IsWord reports whether b is an ASCII letter, a digit, an underscore or a hyphen.
func IsWord(b byte) bool { return IsLetter(b) || IsDigit(b) || b == '_' || b == '-' }

// HasPrefix reports whether text starts with one of the prefixes.
func HasPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// Runs yields the start and end of each run of at least length bytes that belong.
func Runs(text string, length int, belongs func(byte) bool) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for start := 0; start+length <= len(text); start++ {
			end := start
			for end < len(text) && belongs(text[end]) {
				end++
			}
			if end-start >= length && !yield(start, end) {
				return
			}
			start = end
		}
	}
}

// Pattern compiles an expression at its first use. A small scan takes so little time that compiling them all would show.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
