package loader

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/triggerfish/triggerfish/internal/config"
)

// A setting shorter than this, such as "en" or 10, would turn up in every message by chance.
const minSecretBytes = 4

// redactor keeps settings out of logs and errors.
type redactor struct {
	mu        sync.Mutex
	spellings map[string]config.Secret
}

// hide makes the redactor show a text, in any of its usual spellings, as [secret.Key].
func (r *redactor) hide(text string, secret config.Secret) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.spellings == nil {
		r.spellings = map[string]config.Secret{}
	}
	quoted := strconv.Quote(text)
	spellings := []string{text, url.QueryEscape(text), url.PathEscape(text), quoted[1 : len(quoted)-1], encodeURIComponent(text)}
	// Output is logged line by line, and a key file has several.
	for _, spelling := range append(spellings, strings.Split(text, "\n")...) {
		if spelling = strings.TrimSpace(spelling); len(spelling) >= minSecretBytes {
			r.spellings[spelling] = secret
		}
	}
}

func encodeURIComponent(text string) string {
	return strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*").Replace(url.QueryEscape(text))
}

type occurrence struct {
	start, end int
	key        string
}

func (r *redactor) redact(text string) string {
	var out strings.Builder
	done := 0
	for _, found := range r.find(text) {
		if found.start >= done {
			out.WriteString(text[done:found.start] + "[" + found.key + "]")
		}
		done = max(done, found.end)
	}
	return out.String() + text[done:]
}

// find returns the occurrences from left to right, the longest first.
func (r *redactor) find(text string) (found []occurrence) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for spelling, secret := range r.spellings {
		for end := 0; ; {
			offset := strings.Index(text[end:], spelling)
			if offset < 0 {
				break
			}
			start := end + offset
			if end = start + len(spelling); !secret.WholeWord || isWholeWord(text[:start], text[end:]) {
				found = append(found, occurrence{start, end, secret.Key})
			}
		}
	}
	slices.SortFunc(found, func(a, b occurrence) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	return found
}

func isWholeWord(before, after string) bool {
	inWord := func(r rune, _ int) bool { return unicode.In(r, unicode.Latin, unicode.Digit) }
	escaped := len(before) >= 3 && before[len(before)-3] == '%' || len(before) >= 2 && before[len(before)-2] == '\\'
	return (escaped || !inWord(utf8.DecodeLastRuneInString(before))) && !inWord(utf8.DecodeRuneInString(after))
}
