package syntax

import (
	"strings"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

// A mask hides from the grammars what they don't know. Every offset stays, and names
// and strings are read from the code itself, so a mask that falls in a string does no harm.

// importPhase matches `import defer`, `import source` and their calls, but no member that is named import.
var importPhase = plaintext.Pattern(`(?:^|\.\.\.|[^\w$.#[:^ascii:]])import(?:(\.defer|\.source)\(|( defer)\*|( source) [^ "'` + "`" + `]+ from")`)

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
