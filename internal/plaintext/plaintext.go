// Package plaintext keeps untrusted text from acting as commands in a terminal or a CI log.
package plaintext

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Line returns text as one printable line. Control and invisible characters
// are shown by code point, and so is one character of each marker that GitHub's
// runner would obey: "##[" anywhere, and "::" at the start.
func Line(text string) string {
	var out strings.Builder
	blank := true
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, "<0x%02X>", text[i])
		case Hidden(r), r == '[' && strings.HasSuffix(text[:i], "##"), blank && strings.HasPrefix(text[i:], "::"):
			fmt.Fprintf(&out, "<U+%04X>", r)
		default:
			out.WriteRune(r)
		}
		blank = blank && unicode.IsSpace(r)
		i += size
	}
	return out.String()
}

// Lines is Line for text whose line breaks and tabs are kept.
func Lines(text string) string {
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	for i, line := range lines {
		cells := strings.Split(line, "\t")
		for j, cell := range cells {
			cells[j] = Line(cell)
		}
		lines[i] = strings.Join(cells, "\t")
	}
	return strings.Join(lines, "\n")
}

// Hidden reports whether r is a control character or has no shape of its own.
func Hidden(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7F
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp,
		unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// Cut returns text if it has at most limit bytes, and else so many of them and an ellipsis.
func Cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// WriteJSON writes value as one line of JSON in which hidden characters and
// "##[" are escaped. A JSON reader gets the original strings back.
func WriteJSON(w io.Writer, value any) error {
	var encoded, out bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	out.Grow(encoded.Len())
	for _, r := range encoded.String() {
		if r != '\n' && Hidden(r) || r == '[' && bytes.HasSuffix(out.Bytes(), []byte("##")) {
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&out, `\u%04x`, unit)
			}
		} else {
			out.WriteRune(r)
		}
	}
	_, err := w.Write(out.Bytes())
	return err
}
