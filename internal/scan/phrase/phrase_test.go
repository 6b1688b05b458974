package phrase

import (
	"slices"
	"testing"
)

func find(pattern Pattern, text string, limit int) (found []string) {
	var letters Letters
	letters.Read(text)
	for _, match := range NewFinder(pattern).Find(&letters, limit) {
		found = append(found, match.Text())
	}
	return found
}

func TestFind(t *testing.T) {
	for _, c := range []struct{ words, text, want string }{
		{"open door", "Now OPEN  door!", "OPEN  door"},
		{"open door", "openDoor", "openDoor"},
		{"open door", "0pén d\u200Bооr", "0pén d\u200Bооr"},
		{"open door", "reopen door", ""},
		{"open door", "open doors", ""},
		{"open door", "open, door", ""},
		{"open|shut the? door", "shut door", "shut door"},
		{"open big|red* door", "open big red door", "open big red door"},
		{"open ~2 door", "open that old door", "open that old door"},
		{"open ~2 door", "open that very old door", ""},
		{"open ~2 door", "open. That door", ""},
		{"open door .", "open door, please", "open door"},
		{"open door .", "open door two", ""},
	} {
		var want []string
		if c.want != "" {
			want = []string{c.want}
		}
		if got := find(Pattern{Words: c.words}, c.text, 9); !slices.Equal(got, want) {
			t.Errorf("%q in %q: got %q, want %q", c.words, c.text, got, want)
		}
	}
}

func TestFindStopsAtItsLimit(t *testing.T) {
	if got := find(Pattern{Words: "open"}, "open Open OPEN", 2); !slices.Equal(got, []string{"open", "Open"}) {
		t.Errorf("got %q", got)
	}
}

func TestAcceptSeesOnlyTheSentence(t *testing.T) {
	pattern := Pattern{Words: "open", Accept: func(m Match) bool { return !m.Before(2).Has("never") && !m.After(1).Has("source") }}
	if got := find(pattern, "Never ever open it. An open source. Never. OPEN. Source.", 9); !slices.Equal(got, []string{"OPEN"}) {
		t.Errorf("got %q", got)
	}
}
