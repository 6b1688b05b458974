// Package redact replaces secrets in a text or a stream, in each of the ways that programs usually spell them.
package redact

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

const (
	// A text shorter than minBytes, such as "en" or 10, would turn up in every message by chance.
	minBytes = 4
	// From anyCaseBytes on, a text does not turn up by chance in any mix of cases either.
	anyCaseBytes = 12
)

// Redactor replaces the texts that it was told to hide. It is safe for concurrent use, and its zero value hides nothing.
type Redactor struct {
	mu sync.Mutex
	// patterns only grows, so a copy of the slice can be read without the lock.
	patterns []pattern
}

type pattern struct {
	// text is in lower case if anyCase is set.
	text, replacement  string
	anyCase, wholeWord bool
}

// Hide has a text replaced, however it is spelled. With wholeWord, it is left alone inside a longer word.
func (r *Redactor) Hide(text, replacement string, wholeWord bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, spelling := range spellings(text) {
		p := pattern{spelling, replacement, len(spelling) >= anyCaseBytes, wholeWord}
		if p.anyCase {
			p.text = lowerASCII(spelling)
		}
		if len(spelling) >= minBytes && !slices.Contains(r.patterns, p) {
			r.patterns = append(r.patterns, p)
		}
	}
}

// Clone returns a Redactor that can be told of further texts without changing r.
func (r *Redactor) Clone() *Redactor { return &Redactor{patterns: r.current()} }

func (r *Redactor) current() []pattern {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clip(r.patterns)
}

// Redact returns text with the secrets replaced.
func (r *Redactor) Redact(text string) string {
	redacted, _ := redactUpTo(r.current(), text, len(text))
	return redacted
}

// redactUpTo redacts the text before limit. It goes on to the end of a secret that starts there, and returns where it stopped.
func redactUpTo(patterns []pattern, text string, limit int) (redacted string, end int) {
	return replace(find(patterns, text), text, limit)
}

// replace goes from left to right. Of two occurrences that start together, it names the longer, or else the earlier in found.
func replace(found []occurrence, text string, limit int) (redacted string, end int) {
	if len(found) == 0 {
		return text[:limit], limit
	}
	slices.SortStableFunc(found, func(a, b occurrence) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var out strings.Builder
	for _, o := range found {
		if o.start >= max(limit, end) {
			break
		} else if o.start >= end {
			out.WriteString(text[end:o.start] + o.replacement)
		}
		end = max(end, o.end)
	}
	return out.String() + text[end:max(limit, end)], max(limit, end)
}

type occurrence struct {
	start, end  int
	replacement string
}

func find(patterns []pattern, text string) (found []occurrence) {
	lower := sync.OnceValue(func() string { return lowerASCII(text) })
	for _, p := range patterns {
		searched := text
		if p.anyCase {
			searched = lower()
		}
		for end := 0; ; {
			offset := strings.Index(searched[end:], p.text)
			if offset < 0 {
				break
			}
			start := end + offset
			end = start + len(p.text)
			if !p.wholeWord || isWholeWord(text[:start], text[end:]) {
				found = append(found, occurrence{start, end, p.replacement})
			}
		}
	}
	return found
}

// lowerASCII keeps every byte in its place, as strings.ToLower does not.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, b := range lower {
		if 'A' <= b && b <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return string(lower)
}

func isWholeWord(before, after string) bool {
	inWord := func(r rune, _ int) bool { return unicode.In(r, unicode.Latin, unicode.Digit) }
	escaped := len(before) >= 3 && before[len(before)-3] == '%' || len(before) >= 2 && before[len(before)-2] == '\\'
	return (escaped || !inWord(utf8.DecodeLastRuneInString(before))) && !inWord(utf8.DecodeRuneInString(after))
}
