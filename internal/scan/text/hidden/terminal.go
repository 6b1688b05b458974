package hidden

import (
	"strings"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

// A control sequence, the start of a command to the terminal, or backspaces that rub out a word.
var escape = plaintext.Pattern(`(?:\x1b\[|\x{9b})[0-?]*[@-~]|\x1b[\]PX^_c]|\x{9d}|\x08{3}`)

// TerminalEscape returns the first of the sequences with which a terminal would hide or overwrite a part of text.
// A text that is nothing else, such as the code of a key among an enum's values, has nothing to hide.
func TerminalEscape(text string) string {
	if !strings.ContainsAny(text, "\x1b\b\u009b\u009d") {
		return ""
	} else if found := escape().FindString(text); found != text {
		return found
	}
	return ""
}
