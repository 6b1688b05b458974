package syntax

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Name returns what an Identifier, Shorthand, Property, String or Number spells as a key.
func (t *Tree) Name(n ID) string {
	text := t.Text(n)
	switch t.Kind(n) {
	case String:
		text = text[1 : len(text)-1]
	case Number:
		if number, ok := t.Number(n); ok {
			return FormatNumber(number)
		}
	}
	return unescape(text)
}

// Number returns the value of a Number, unless it is a BigInt.
func (t *Tree) Number(n ID) (float64, bool) {
	if number, err := strconv.ParseFloat(t.Text(n), 64); err == nil {
		return number, true
	}
	number, err := strconv.ParseUint(t.Text(n), 0, 64)
	return float64(number), err == nil
}

// FormatNumber spells a number of everyday size as JavaScript does.
func FormatNumber(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }

// TemplateParts returns the texts of a Template and the expressions between them.
func (t *Tree) TemplateParts(n ID, raw bool) (texts []string, expressions []ID) {
	from := t.Nodes[n].Start + 1
	for substitution := range t.Children(n) {
		texts = append(texts, t.Code[from:t.Nodes[substitution].Start])
		expressions = append(expressions, substitution+1)
		from = t.Nodes[substitution].End
	}
	texts = append(texts, t.Code[from:t.Nodes[n].End-1])
	for i := 0; i < len(texts) && !raw; i++ {
		texts[i] = unescape(texts[i])
	}
	return texts, expressions
}

// unescape decodes the escapes of a JavaScript literal. A lone surrogate becomes U+FFFD.
func unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var out strings.Builder
	for {
		plain, rest, found := strings.Cut(text, `\`)
		out.WriteString(plain)
		if !found || rest == "" {
			return out.String()
		}
		var r rune
		r, text = escape(rest)
		if utf16.IsSurrogate(r) && strings.HasPrefix(text, `\u`) {
			if low, after := escape(text[1:]); utf16.DecodeRune(r, low) != utf8.RuneError {
				r, text = utf16.DecodeRune(r, low), after
			}
		}
		if r >= 0 {
			out.WriteRune(r)
		}
	}
}

// escape decodes what follows a backslash. A line continuation gives -1.
func escape(text string) (r rune, rest string) {
	digits, rest := "", text[1:]
	switch {
	case strings.HasPrefix(text, "u{"):
		digits, rest, _ = strings.Cut(text[2:], "}")
	case text[0] == 'u' && len(rest) >= 4:
		digits, rest = rest[:4], rest[4:]
	case text[0] == 'x' && len(rest) >= 2:
		digits, rest = rest[:2], rest[2:]
	case text[0] == '\n':
		return -1, rest
	}
	if code, err := strconv.ParseUint(digits, 16, 21); err == nil {
		return rune(code), rest
	}
	if index := strings.IndexByte("0bfnrtv", text[0]); index >= 0 {
		return rune("\x00\b\f\n\r\t\v"[index]), rest
	}
	r, size := utf8.DecodeRuneInString(text)
	return r, text[size:]
}
