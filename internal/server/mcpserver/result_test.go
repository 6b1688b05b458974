package mcpserver

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestWhatFitsIsWithinItsLimitAsJSON(t *testing.T) {
	const text = "aé😀\"\\\n\x01<&\u2028\xffz"
	size := func(text string) int {
		encoded, err := json.Marshal(text)
		must(t, err)
		return len(encoded) - len(`""`)
	}
	for limit := range size(text) + 1 {
		kept := fitting(text, limit)
		_, width := utf8.DecodeRuneInString(text[kept:])
		if size(text[:kept]) > limit || width > 0 && size(text[:kept+width]) <= limit {
			t.Errorf("of %d bytes, %q takes %d", limit, text[:kept], size(text[:kept]))
		}
	}
}

func TestAResultIsCutOnlyPastTheLimit(t *testing.T) {
	text := strings.Repeat("x", maxResultBytes)
	if got := textOf(textResult(text)); got != text {
		t.Errorf("got %d of %d bytes", len(got), len(text))
	}
	if note, kept := strings.CutPrefix(textOf(textResult(text+"y")), text); !kept || !strings.HasPrefix(note, "\n[The result was cut") {
		t.Errorf("got %.100q", note)
	}
}

func TestStructuredTextShowsInvisibleCharacters(t *testing.T) {
	result, err := structured(object{"name": "a\u202eb"})
	must(t, err)
	if !strings.Contains(textOf(result), `a\u202eb`) || result.StructuredContent.(object)["name"] != "a\u202eb" {
		t.Errorf("got %q and %q", textOf(result), result.StructuredContent)
	}
}
