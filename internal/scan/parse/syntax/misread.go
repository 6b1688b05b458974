package syntax

import (
	"strings"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

// This file holds what the grammars read differently from Deno, or cannot read.

// hasAnonymousDefault spots `export default function(){}` and its kin. The grammars take it
// for an expression, which then swallows the next statement or turns a regex into a division.
func hasAnonymousDefault(code string) bool {
	for _, exported := range strings.Split(code, "export default ")[1:] {
		for _, start := range []string{"function(", "function*(", "class{", "class extends"} {
			if strings.HasPrefix(strings.TrimPrefix(exported, "async "), start) {
				return true
			}
		}
	}
	return false
}

// keywordAsName returns a `yield` or `await` that is really a variable, or 0.
// The grammars would take the call in `yield/eval(x)/g` for part of a regex.
func (t *Tree) keywordAsName() ID {
	type function struct {
		from, to ID
		flags    Flags
	}
	open := []function{{0, ID(len(t.Nodes)), Async}}
	for i, node := range t.Nodes {
		n := ID(i)
		for n >= open[len(open)-1].to {
			open = open[:len(open)-1]
		}
		switch node.Kind {
		case FunctionDeclaration, Function, Arrow, Method:
			from := n
			if t.Kind(n+1) == ComputedKey {
				from = t.Nodes[n+1].After
			}
			open = append(open, function{from, node.After, node.Flags})
		case Yield, Await:
			innermost := len(open) - 1
			for n < open[innermost].from {
				innermost--
			}
			if flags := open[innermost].flags; node.Kind == Yield && flags&Star == 0 || node.Kind == Await && flags&Async == 0 {
				return n
			}
		}
	}
	return 0
}

// A mask hides from the grammars what they don't know. Every offset stays, and names
// and strings are read from the code itself, so a mask that falls in a string does no harm.

// importPhase matches `import defer`, `import source` and their calls, but no member that is named import.
var importPhase = plaintext.Pattern(`(?:^|\.\.\.|[^\w$.#[:^ascii:]])` +
	`import(?:(\.defer|\.source)\(|( defer)\*|( source) [^ "'` + "`" + `]+ from")`)

// maskImportPhases makes each import with a phase a plain one.
func maskImportPhases(code string) string {
	if !strings.Contains(code, "import.defer") && !strings.Contains(code, "import.source") &&
		!strings.Contains(code, "import defer") && !strings.Contains(code, "import source") {
		return code
	}
	masked := []byte(code)
	for from := 0; ; {
		match := importPhase().FindSubmatchIndex(masked[from:])
		if match == nil {
			return string(masked)
		}
		start, end := from+max(match[2], match[4], match[6]), from+max(match[3], match[5], match[7])
		copy(masked[start:end], "       ")
		from = end
	}
}

var rarity = plaintext.Pattern(`\\(?:x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|u\{[[:xdigit:]]+\}|.)|undefined|\)\?\.\(`)

// maskRarities hides the malformed \u and \x that a tagged template may hold; `undefined`, which
// the grammars take for a keyword, so not for a label or a shorthand; and the `?.` of `new A()?.()`.
func maskRarities(code string) string {
	return rarity().ReplaceAllStringFunc(code, func(match string) string {
		switch match {
		case `\u`, `\x`:
			return `\_`
		case "undefined":
			return "_ndefined"
		case ")?.(":
			return ")  ("
		}
		return match
	})
}
