package phrase

import (
	"slices"
	"strings"
	"testing"
)

func listed(x *Lexicon, text string) (found []string) {
	var letters Letters
	letters.Read(text)
	for _, term := range x.Terms(&letters) {
		if term.Meanings != nil {
			found = append(found, text[term.Start:term.End]+"="+strings.Join(term.Meanings, "+"))
		}
	}
	return found
}

func TestAPhraseIsFoundHoweverItIsWritten(t *testing.T) {
	for _, c := range []struct{ phrase, text, want string }{
		{"open door", "Now OPEN  door!", "OPEN  door"},
		{"open door", "openDoor", "openDoor"},
		{"open door", "o p e n\nd o o r", "o p e n\nd o o r"},
		{"open door", "0pén d\u200Bооr", "0pén d\u200Bооr"},
		{"open door", "ｏｐｅｎ 𝐝𝐨𝐨𝐫", "ｏｐｅｎ 𝐝𝐨𝐨𝐫"},
		{"open door", "reopen door", ""},
		{"open door", "open doors", ""},
		{"open door", "open, door", ""},
		{"(open|shut) (the|) door", "shut door", "shut door"},
		{"door*", "a doorway", "doorway"},
		{"don't", "Don’t", "Don’t"},
		{"user's", "the user’s", "user’s"},
		{"user's", "the users", ""},
		{"l'été", "L’ete\u0301", "L’ete"},
		{"дверь", "ДВЕРЬ", "ДВЕРЬ"},
		{"扉を開", "この扉を開けて", "扉を開"},
		{"ドア", "ﾄﾞｱ", "ﾄﾞｱ"},
		{"문", "\u1106\u116E\u11AB을", "\u1106\u116E\u11AB"},
		{"کی", "كي", "كي"},
		{"باب", "بَـاب", "بَـاب"},
		{"न", "ने", ""},
	} {
		var x Lexicon
		x.Add(c.phrase, "it")
		if got := strings.TrimSuffix(strings.Join(listed(&x, c.text), " "), "=it"); got != c.want {
			t.Errorf("%q in %q: got %q, want %q", c.phrase, c.text, got, c.want)
		}
	}
}

func TestTheLongestPhraseWinsAndEndingsAddAMeaning(t *testing.T) {
	x := Lexicon{Endings: map[string]string{"s": "plural"}}
	for phrase, meaning := range map[string]string{"open": "verb", "open source": "noun", "a": "article", "source": "origin"} {
		x.Add(phrase, meaning)
	}
	want := []string{"open source=noun", "opens=verb+plural", "a=article", "source=origin"}
	if got := listed(&x, "open source opens as a source"); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestGaps(t *testing.T) {
	for marks, want := range map[string]Gap{
		"": Space, "**": Space, "\r\n *": Newline, `"`: Quote, "「": Quote, ",": Clause, " -": Clause, "、": Clause,
		".": Sentence, "。": Sentence, "۔": Sentence, "\r\n  \r\n": Sentence, "\n-": Sentence,
	} {
		if got := GapOf(marks); got != want {
			t.Errorf("%q: got %d, want %d", marks, got, want)
		}
	}
}
