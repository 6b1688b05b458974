package hidden_test

import (
	"testing"

	"github.com/triggerfish/triggerfish/internal/scan/text/hidden"
)

func TestReveal(t *testing.T) {
	const scotland = "\U0001F3F4\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F"
	for text, want := range map[string]string{
		"a\U000E0041b":                   "a<U+E0041>b",
		"\u202Egpj.exe":                  "<U+202E>gpj.exe",
		"\x1b[8m\u009b\b":                "<U+001B>[8m<U+009B><U+0008>",
		"\U0001F3F4\U000E0068\U000E007F": "\U0001F3F4<U+E0068><U+E007F>",
		scotland + "\x1b":                scotland + "<U+001B>",
		"\u2067שלום\u2069\t\r\n👩\u200d🚀": "\u2067שלום\u2069\t\r\n👩\u200d🚀",
	} {
		if got := hidden.Reveal(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}
