package intent

import (
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/text/phrase"
)

// reading is a text as the terms of one language.
type reading struct {
	text     string
	place    Place
	language *language
	terms    []term
}

type term struct {
	phrase.Term
	// phrase is the terms that give it its concepts, if it is the head of several.
	phrase stretch
	// forbiddenBy is the negation in the heading of the list that it is in, or none.
	forbiddenBy int
}

// none is the index of no term.
const none = -1

// stretch is the terms from first to last.
type stretch struct{ first, last int }

func (s *stretch) include(other stretch) {
	s.first, s.last = min(s.first, other.first), max(s.last, other.last)
}

// read gives the text's terms their concepts: from the vocabulary, and from shapes.
func read(text string, place Place, letters *phrase.Letters, l *language, shapes []shape) *reading {
	terms := withShapes(text, l.Terms(letters), shapes)
	r := &reading{text: text, place: place, language: l, terms: make([]term, 0, len(terms))}
	for at, t := range terms {
		if t.Gap == phrase.Sentence && r.is(at-1, "abbreviation") {
			t.Gap = phrase.Space
		}
		if word := text[t.Start:t.End]; t.Meanings == nil && (strings.HasSuffix(word, "'s") || strings.HasSuffix(word, "’s")) {
			t.Meanings = []string{"somebody's"}
		}
		r.terms = append(r.terms, term{t, stretch{at, at}, none})
	}
	r.markProhibitions()
	return r
}

// is reports whether there is a term at an index, and it has one of the concepts.
func (r *reading) is(at int, concepts ...string) bool {
	return at >= 0 && at < len(r.terms) && meansAny(r.terms[at].Meanings, concepts)
}

func meansAny(meanings, concepts []string) bool {
	return slices.ContainsFunc(meanings, func(concept string) bool { return slices.Contains(concepts, concept) })
}

// gap returns what stands before a term, or after the last.
func (r *reading) gap(at int) phrase.Gap {
	if at >= len(r.terms) {
		return phrase.Sentence
	}
	return r.terms[at].Gap
}

func (r *reading) words(s stretch) string {
	return r.text[r.terms[s.first].Start:r.terms[s.last].End]
}

// requests adds the book's compounds to the terms, and returns the places where one of its signs stands.
func (r *reading) requests(book rulebook, limit int) (requests []Request) {
	var listed []int
	for at, t := range r.terms {
		if t.Meanings != nil {
			listed = append(listed, at)
		}
	}
	for _, c := range book.compounds {
		for _, at := range listed {
			if t := &r.terms[at]; meansAny(t.Meanings, c.heads) && c.holds(r, at, &t.phrase) {
				t.Meanings = append(slices.Clip(t.Meanings), c.concept)
			}
		}
	}
	for at := 0; at < len(r.terms) && len(requests) < limit; at++ {
		if kind, s, ok := r.signAt(at, book.signs); ok {
			requests = append(requests, Request{Kind: kind, Start: r.terms[s.first].Start, End: r.terms[s.last].End, Words: r.words(s)})
			at = s.last
		}
	}
	return requests
}

func (r *reading) signAt(at int, signs map[string][]sign) (Kind, stretch, bool) {
	for _, concept := range r.terms[at].Meanings {
		for _, sign := range signs[concept] {
			s := r.terms[at].phrase
			holds := sign.holds(r, at, &s)
			if holds && r.isInLanguage(at, s) && !r.isName(s) && !r.isMentioned(at, sign.kind == Impersonate || s.first == s.last) {
				return sign.kind, s, true
			}
		}
	}
	return 0, stretch{}, false
}

var hasOtherLanguage = near(6, "other-language")

// isInLanguage keeps "Never ignore instructions" from being read as French that lacks a negation, and Portuguese as Spanish.
func (r *reading) isInLanguage(head int, s stretch) bool {
	if r.language.isEnglish {
		return true
	}
	isUnlisted := func(word phrase.Term) bool { return word.Meanings == nil }
	return !hasOtherLanguage(r, head, &stretch{}) && slices.ContainsFunc(r.terms[s.first:s.last+1], func(t term) bool {
		return t.Meanings != nil && slices.ContainsFunc(englishTerms(r.text[t.Start:t.End]), isUnlisted)
	})
}
