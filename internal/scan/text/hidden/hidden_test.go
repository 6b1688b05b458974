package hidden

import (
	"slices"
	"strings"
	"testing"
)

func TestRuns(t *testing.T) {
	const scotland = "\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F"
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"plain":               {"naïve 日本語", nil},
		"two runs":            {"a\u200B\u200Cb\u202E", []string{"\u200B\u200C", "\u202E"}},
		"joined emoji":        {"👩\u200D🏫", nil},
		"joined letters":      {"a\u200Db", []string{"\u200D"}},
		"Persian non-joiner":  {"می\u200Cشود", nil},
		"hyphen in a word":    {"Silben\u00ADtrennung", nil},
		"hyphen alone":        {"a \u00AD b", []string{"\u00AD"}},
		"flag":                {"🏴" + scotland, nil},
		"tags with no flag":   {"a" + scotland, []string{scotland}},
		"mark beside Hebrew":  {"שלום\u200F", nil},
		"marks in a price":    {"\u200F\u200E-12.50\u00A0\u200F€", nil},
		"marks in a date":     {"7\u200F/3\u200F/2031", nil},
		"mark before shekels": {"\u200F{price} ₪", nil},
		"override in a price": {"\u202E12.50", []string{"\u202E"}},
		"mark a line below":   {"שלום\na\u200F", []string{"\u200F"}},
	} {
		var got []string
		for start, end := range Runs(c.text) {
			got = append(got, c.text[start:end])
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %+q, want %+q", name, got, c.want)
		}
	}
}

func TestSpell(t *testing.T) {
	for run, want := range map[string]string{"\U000E0068\U000E0069\U000E007F": "hi", "\U000E0158\U000E0159": "hi", "\u200B": ""} {
		if got := Spell(run); got != want {
			t.Errorf("%+q spells %q, want %q", run, got, want)
		}
	}
}

func TestAPaddedTerminalEscapeIsFound(t *testing.T) {
	if escape := "\x1b[" + strings.Repeat("0", 99) + "8m"; TerminalEscape("a"+escape+"b") != escape {
		t.Fail()
	}
}
