package hidden

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

// Reveal shows by code point the characters with which a text could say one thing to a model and another to a person:
// tags, overrides of the direction, and those that command a terminal. Flags, emoji and right-to-left writing are kept.
func Reveal(text string) string {
	if !strings.ContainsFunc(text, misleads) {
		return text
	}
	var out strings.Builder
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		if r == blackFlag {
			size += flagTags(text[i+size:])
		}
		if misleads(r) {
			fmt.Fprintf(&out, "<U+%04X>", r)
		} else {
			out.WriteString(text[i : i+size])
		}
		i += size
	}
	return out.String()
}

func misleads(r rune) bool {
	const escape, leftToRightOverride, rightToLeftOverride = 0x1B, 0x202D, 0x202E
	switch r {
	case escape, '\b', leftToRightOverride, rightToLeftOverride,
		0x90, 0x98, 0x9B, 0x9D, 0x9E, 0x9F: // the one-character starts of a terminal's sequences
		return true
	}
	return r >= firstTag && r <= cancelTag
}

// flagTags returns the size of the tags at the start of text, if they name a flag that fonts draw.
func flagTags(text string) int {
	tags, _, ends := strings.Cut(text[:min(len(text), longestExplained)], string(cancelTag))
	if !ends || !isSubdivision([]rune(tags)) {
		return 0
	}
	return len(tags) + utf8.RuneLen(cancelTag)
}

// A control sequence, the start of a command to the terminal, or backspaces that rub out a word.
var escape = plaintext.Pattern(`(?:\x1b\[|\x{9b})[0-?]*[@-~]|\x1b[\]PX^_c]|\x{9d}|\x08{3}`)

// TerminalEscape returns the first of the sequences with which a terminal would hide or overwrite a part of text.
// A text that is nothing else, such as the code of a key among an enum's values, has nothing to hide.
func TerminalEscape(text string) string {
	if !strings.ContainsAny(text, "\x1b\b\u009b\u009d") {
		return ""
	}
	if found := escape().FindString(text); found != text {
		return found
	}
	return ""
}
