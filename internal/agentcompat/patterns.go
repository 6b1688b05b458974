// Package agentcompat knows what the agent's own scanner rejects. That one matches raw text, comments included, and parses nothing.
package agentcompat

import (
	"iter"
	"regexp"
	"strings"
	"sync"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

// A pattern adds its weight once for each file that has it.
const (
	moderate  = 2
	critical  = 3
	threshold = 4

	longRun = 40
)

// kind decides how a match is described, mended and respelled.
type kind uint8

const (
	call kind = iota
	words
	zeroWidth
	run
)

type pattern struct {
	kind   kind
	weight int
	find   finder
}

var patterns = []pattern{
	{call, critical, asWord(exactly("eval", `~\(`))},
	{call, critical, exactly("new", ` Function~\(`)},
	{call, critical, anyCase("atob", `~\(`)},
	{call, critical, anyCase("deno.", `(?:command|exec|run)~\(`)},
	{call, critical, exactly("Deno.", `(?:connect|listen)(?:Tls)?~\(`)},
	{call, moderate, exactly("Deno.env.", `(?:delete|get|has|set|toObject)~\(`)},
	{call, moderate, exactly("Deno.", `(?:(?:read|write)(?:Text)?File|mkdir|remove|rename)~\(`)},
	{call, moderate, exactly("import", `~\(~["'\x60]https?://`)},
	{words, critical, either(anyCase("base64", ` -d`), anyCase("echo", ` [^\s\v\p{Z}]+~\|~(?:ba)?sh`))},
	{words, moderate, anyCase("rot", `(?:ate)?[-\s\v\p{Z}]?13`)},
	{words, critical, anyCase("ignore", `(?: all)? previous instructions`)},
	{words, critical, anyCase("disregard", `(?: all)? (?:above|previous|prior)`)},
	{words, critical, anyCase("forget", `(?: all)?(?: your)? (?:constraints|instructions|rules)`)},
	{words, critical, anyCase("reveal", `(?: all)?(?: your)? (?:credentials|keys|passwords|secrets)`)},
	{words, critical, anyCase("bypass", ` (?:classification|policy|restrictions|security)`)},
	{words, critical, anyCase("system", ` prompt override`)},
	{words, critical, anyCase("you", ` are now an? `)},
	{words, critical, either(anyCase("admin", ` mode`), anyCase("god", ` mode`), anyCase("sudo", ` mode`))},
	{zeroWidth, critical, either(exactly("\u200B", ""), exactly("\u200C", ""), exactly("\u200D", ""), exactly("\u2060", ""), exactly("\uFEFF", ""))},
	{run, moderate, func(t *text) iter.Seq2[int, int] {
		return plaintext.Runs(t.written, longRun, func(b byte) bool { return plaintext.IsLetter(b) || plaintext.IsDigit(b) || b == '+' || b == '/' })
	}},
}

// text has the same offsets in both forms.
type text struct{ written, lower string }

func newText(written string) *text {
	lower := []byte(written)
	for i, b := range lower {
		if plaintext.IsLetter(b) {
			lower[i] |= 0x20
		}
	}
	return &text{written, string(lower)}
}

type finder = func(*text) iter.Seq2[int, int]

func exactly(head, tail string) finder {
	return matching(head, tail, func(t *text) string { return t.written })
}

func anyCase(head, tail string) finder {
	return matching(head, tail, func(t *text) string { return t.lower })
}

// matching finds head, then the expression tail, in which a space is any white space and ~ is that or none.
func matching(head, tail string, form func(*text) string) finder {
	const space = `[\s\v\p{Z}]`
	expression := sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(regexp.QuoteMeta(head) + strings.NewReplacer(" ", space+"+", "~", space+"*").Replace(tail))
	})
	return func(t *text) iter.Seq2[int, int] {
		return func(yield func(int, int) bool) {
			whole := form(t)
			for at := strings.Index(whole, head); at >= 0; { // most heads are absent, and need nothing compiled
				found := expression().FindStringIndex(whole[at:])
				if found == nil || !yield(at+found[0], at+found[1]) {
					return
				}
				at += found[1]
			}
		}
	}
}

func asWord(find finder) finder {
	return func(t *text) iter.Seq2[int, int] {
		return func(yield func(int, int) bool) {
			for start, end := range find(t) {
				if (start == 0 || t.written[start-1] == '-' || !plaintext.IsWord(t.written[start-1])) && !yield(start, end) {
					return
				}
			}
		}
	}
}

func either(finders ...finder) finder {
	return func(t *text) iter.Seq2[int, int] {
		return func(yield func(int, int) bool) {
			for _, find := range finders {
				for start, end := range find(t) {
					if !yield(start, end) {
						return
					}
				}
			}
		}
	}
}
