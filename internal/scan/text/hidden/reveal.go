package hidden

import (
	"fmt"
	"strings"
	"unicode/utf8"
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
