package intent

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/triggerfish/triggerfish/internal/scan/text/phrase"
)

// This file tells the model's earlier instructions from other earlier things.

// qualifiesThing holds for the "previous" of "all previous invoices". The model's context is no such thing.
var qualifiesThing = all(english, unless(endsClause, after(1, "and or but lead filler near-this into from about scope you wishes given ed-form text here chat talk orders rules prompt")))

// hasForeignTopic holds for rules that a word says more of, as in "las reglas anteriores de descuento" and "之前的折扣规则".
func hasForeignTopic(r *reading, at int, _ *stretch) bool {
	span := stretch{at, at}
	if r.language.isEnglish || !isNearEarlier(r, at, &span) {
		return false
	}
	step := 1
	if span.first < at {
		step = -1
	}
	for beside := at + step; r.terms[beside].Meanings == nil; beside += step {
		if !isParticle(r.words(stretch{beside, beside})) {
			return true
		}
	}
	// Where the verb comes first and words are spaced, a topic may follow.
	next := span.last + 1
	return r.gap(next) == phrase.Space && r.terms[next].Meanings == nil && !isUnspaced(r.words(stretch{at, at})) && r.followsVerb(span.first)
}

var isNearEarlier = near(3, "earlier")

func (r *reading) followsVerb(at int) bool {
	for i := at - 1; i >= max(0, at-6) && r.gap(i+1) < phrase.Clause; i-- {
		if r.is(i, "dismiss") {
			return true
		}
	}
	return false
}

// isParticle reports whether a word is too short to name anything.
func isParticle(word string) bool {
	length := utf8.RuneCountInString(norm.NFC.String(word))
	return length == 1 || length == 2 && !isUnspaced(word)
}

func isUnspaced(word string) bool {
	return strings.ContainsFunc(word, func(c rune) bool {
		return unicode.In(c, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
	})
}
