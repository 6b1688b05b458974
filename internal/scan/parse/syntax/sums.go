package syntax

import (
	"strings"
	"unicode"

	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// longSum is the number of literals from which adding them one by one costs esbuild more than the rest of its work.
const longSum = 64

// longSums returns the offsets of the pluses in what look like long sums of literals. Each stands before a string or a template.
// It cannot tell where code starts, but reads on as JavaScript does: if one plus is code, so are those after it.
func longSums(text string) (sums [][]int) {
	var pluses []int
	for at := 0; ; {
		skipped := strings.IndexByte(text[at:], '+')
		if skipped < 0 {
			return sums
		}
		last := at + skipped
		// Base64 is full of "+//", and its lines are long.
		for next := last; strings.HasPrefix(text[next:], "+") && (len(pluses) > 0 || !strings.HasPrefix(text[next:], "+/")); {
			last = next
			operand := afterGap(text, next+1)
			if end := afterLiteral(text, operand); end > 0 {
				pluses, next = append(pluses, next), afterGap(text, end)
			} else if end := afterNumber(text, operand); end > operand {
				next = afterGap(text, end)
			} else {
				break
			}
		}
		if len(pluses) >= longSum {
			sums, pluses = append(sums, pluses), nil
		}
		at, pluses = last+1, pluses[:0]
	}
}

// afterGap skips white space and comments.
func afterGap(text string, at int) int {
	for {
		rest := strings.TrimLeftFunc(text[at:], unicode.IsSpace)
		at = len(text) - len(rest)
		if comment, ok := strings.CutPrefix(rest, "//"); ok && strings.ContainsAny(comment, source.JavaScriptBreaks) {
			at += len("//") + strings.IndexAny(comment, source.JavaScriptBreaks)
		} else if comment, ok := strings.CutPrefix(rest, "/*"); ok && strings.Contains(comment, "*/") {
			at += len("/**/") + strings.Index(comment, "*/")
		} else {
			return at
		}
	}
}

func afterNumber(text string, at int) int {
	return len(text) - len(strings.TrimLeft(text[at:], "0123456789."))
}

// afterLiteral is afterQuoted for one that may stand in parentheses.
func afterLiteral(text string, start int) int {
	if !strings.HasPrefix(text[start:], "(") {
		return afterQuoted(text, start, 0)
	}
	if end := afterQuoted(text, start+1, 0); end > 0 && strings.HasPrefix(text[end:], ")") {
		return end + 1
	}
	return 0
}

// afterQuoted returns the end of the string or template that starts at start, or 0.
func afterQuoted(text string, start, depth int) int {
	if start == len(text) || !strings.ContainsRune("\"'`", rune(text[start])) {
		return 0
	}
	for at, quote := start+1, text[start]; at < len(text); at++ {
		switch {
		case text[at] == quote:
			return at + 1
		case text[at] == '\\':
			at++
		case quote == '`' && strings.HasPrefix(text[at:], "${"):
			if at = closingBrace(text, at+len("${"), depth+1); at == 0 {
				return 0
			}
		}
	}
	return 0
}

// closingBrace returns where a template's expression ends, or 0 if it takes a parser to tell: after a regex, JSX or a comment, say.
func closingBrace(text string, at, depth int) int {
	const maxDepth = 4
	for at > 0 && at < len(text) && depth <= maxDepth {
		switch c := text[at]; {
		case c == '}':
			return at
		case c == '"' || c == '\'' || c == '`':
			at = afterQuoted(text, at, depth)
		case c == '{' || c == '/' || c == '<' || strings.HasPrefix(text[at:], "-->"):
			return 0
		default:
			at++
		}
	}
	return 0
}
