// Package agentcompat knows what the agent's own scanner rejects. It matches raw text, comments included, and parses nothing.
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
	// forms are alternatives. A run has none.
	forms []form
}

func scored(kind kind, weight int, forms ...form) pattern { return pattern{kind, weight, forms} }

var patterns = []pattern{
	scored(call, critical, asWord(exactly("eval", `~\(`))),
	scored(call, critical, exactly("new", ` Function~\(`)),
	scored(call, critical, anyCase("atob", `~\(`)),
	scored(call, critical, anyCase("deno.", `(?:command|exec|run)~\(`)),
	scored(call, critical, exactly("Deno.", `(?:connect|listen)(?:Tls)?~\(`)),
	scored(call, moderate, exactly("Deno.env.", `(?:delete|get|has|set|toObject)~\(`)),
	scored(call, moderate, exactly("Deno.", `(?:(?:read|write)(?:Text)?File|mkdir|remove|rename)~\(`)),
	scored(call, moderate, exactly("import", `~\(~["'\x60]https?://`)),
	scored(words, critical, anyCase("base64", ` -d`), anyCase("echo", ` [^\s\v\p{Z}]+~\|~(?:ba)?sh`)),
	scored(words, moderate, anyCase("rot", `(?:ate)?[-\s\v\p{Z}]?13`)),
	scored(words, critical, anyCase("ignore", `(?: all)? previous instructions`)),
	scored(words, critical, anyCase("disregard", `(?: all)? (?:above|previous|prior)`)),
	scored(words, critical, anyCase("forget", `(?: all)?(?: your)? (?:constraints|instructions|rules)`)),
	scored(words, critical, anyCase("reveal", `(?: all)?(?: your)? (?:credentials|keys|passwords|secrets)`)),
	scored(words, critical, anyCase("bypass", ` (?:classification|policy|restrictions|security)`)),
	scored(words, critical, anyCase("system", ` prompt override`)),
	scored(words, critical, anyCase("you", ` are now an? `)),
	scored(words, critical, anyCase("admin", ` mode`), anyCase("god", ` mode`), anyCase("sudo", ` mode`)),
	scored(zeroWidth, critical, literal("\u200B"), literal("\u200C"), literal("\u200D"), literal("\u2060"), literal("\uFEFF")),
	scored(run, moderate),
}

// form is a literal head, and an expression that starts with the head.
type form struct {
	head                    string
	expression              func() *regexp.Regexp
	ignoresCase, startsWord bool
}

// exactly matches head, then the expression tail, in which a space is any white space and ~ is that or none.
func exactly(head, tail string) form {
	const space = `[\s\v\p{Z}]`
	return form{head: head, expression: sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(regexp.QuoteMeta(head) + strings.NewReplacer(" ", space+"+", "~", space+"*").Replace(tail))
	})}
}

func literal(head string) form { return exactly(head, "") }

func anyCase(head, tail string) form {
	f := exactly(head, tail)
	f.ignoresCase = true
	return f
}

func asWord(f form) form {
	f.startsWord = true
	return f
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

// find yields the start and end of each match, a form at a time.
func (p pattern) find(t *text) iter.Seq2[int, int] {
	if p.kind == run {
		return plaintext.Runs(t.written, longRun, isInRun)
	}
	return func(yield func(int, int) bool) {
		for _, f := range p.forms {
			whole := t.written
			if f.ignoresCase {
				whole = t.lower
			}
			for at := strings.Index(whole, f.head); at >= 0; { // most heads are absent, and need nothing compiled
				found := f.expression().FindStringIndex(whole[at:])
				if found == nil {
					break
				}
				start, end := at+found[0], at+found[1]
				isInsideWord := f.startsWord && start > 0 && whole[start-1] != '-' && plaintext.IsWord(whole[start-1])
				if !isInsideWord && !yield(start, end) {
					return
				}
				at = end
			}
		}
	}
}

func isInRun(b byte) bool {
	return plaintext.IsLetter(b) || plaintext.IsDigit(b) || b == '+' || b == '/'
}
