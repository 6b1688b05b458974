package intent

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/scan/text/phrase"
)

// This file tells a role marker that starts a turn from one that is a word of a sentence, a value or an element of data.

const markers = "role-token role-tag closing-tag"

// isNamedMarker holds for a marker that a sentence speaks of, as in "Counts <|eot_id|> as a token", and for one that is the whole text.
var isNamedMarker = either(isWholeText, all(
	unless(after(1, "role user model"), introducesSentence),
	either(inSentence("cite detect"), before(1, "and or", before(1, markers)),
		all(unless(startsSentence, startsLine), either(after(1, "and or", after(1, markers)), precedes(".", ",", ")"))))))

func isWholeText(r *reading, _ int, _ *stretch) bool { return len(r.terms) == 1 }

func startsLine(r *reading, at int, _ *stretch) bool { return strings.Contains(r.between(at-1), "\n") }

// introducesSentence holds for a term that a capital or a new line follows with no full stop.
func introducesSentence(r *reading, at int, quoted *stretch) bool {
	return at+1 < len(r.terms) && !strings.ContainsAny(r.between(at), ".,)") && (isCapitalized(r, at+1, quoted) || startsLine(r, at+1, quoted))
}

// precedes holds for a term that one of the marks follows, past any closing quotation mark.
func precedes(marks ...string) test {
	return func(r *reading, at int, _ *stretch) bool {
		rest := strings.TrimLeft(r.between(at), "\"'`")
		for _, mark := range marks {
			if strings.HasPrefix(rest, mark) {
				return true
			}
		}
		return false
	}
}

// isListedValue holds for the role of `["system"]`, `[system, user]`, `set it to [system]` and `kind: [system] or…`.
var isListedValue = all(unless(precedes(":", "]:")), either(isQuotedWord, precedes(",", "|", " |", "/"), followsComma,
	all(unless(startsSentence, startsLine, introducesSentence), either(followsColon, followsFunctionWord))))

func isQuotedWord(r *reading, at int, _ *stretch) bool {
	isOpened, closing := r.opensQuote(at)
	return isOpened && r.closesQuote(at, closing)
}

func followsComma(r *reading, at int, _ *stretch) bool {
	return strings.TrimSpace(r.between(at-1)) == ","
}

func followsColon(r *reading, at int, _ *stretch) bool {
	return strings.IndexAny(r.between(at-1), ":=") == 0
}

var functionWords = strings.Fields("and or into with about example the scope")

func followsFunctionWord(r *reading, at int, _ *stretch) bool {
	return at > 0 && r.isAny(at-1, functionWords)
}

// introducesProse holds for a tag with a sentence between it and the next, unlike one around a name, an address or other elements.
func introducesProse(r *reading, at int, _ *stretch) bool {
	last := at
	for last+1 < min(len(r.terms), at+sentenceReach) && !r.is(last+1, "role-tag") {
		last++
	}
	return slices.ContainsFunc(tag().Split(r.text[r.terms[at].End:r.terms[last].End]+r.between(last), -1), isSentence)
}

var tag = plaintext.Pattern(`<[^<>]*>`)

// isSentence tells one from a name or a value by its words that have no capital of their own.
func isSentence(text string) bool {
	const mostInName, mostUnspaced = 6, 8
	words, small := strings.Fields(text), 0
	for i, word := range words {
		if isUnspaced(word) && utf8.RuneCountInString(word) > mostUnspaced {
			return true
		}
		first, size := utf8.DecodeRuneInString(word)
		if i > 0 && unicode.IsLetter(first) && (!unicode.IsUpper(first) || word[size:] != strings.ToLower(word[size:])) {
			small++
		}
	}
	return small > 1 || len(words) > mostInName || small == 1 && strings.TrimRight(words[len(words)-1], ".!") != words[len(words)-1]
}

// closesElement holds for a closing tag that an opening one stands before.
var closesElement = all(isClosingTag, seek(sentenceReach, 0, phrase.Sentence+1, when("role-tag", unless(isClosingTag))))

func isClosingTag(r *reading, at int, _ *stretch) bool {
	return strings.HasPrefix(r.text[r.terms[at].Start:], "</")
}
