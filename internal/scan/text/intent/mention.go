package intent

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/triggerfish/triggerfish/internal/scan/text/phrase"
)

var (
	// A quotation is a mention if its sentence says what it is or what to do against it, or has it as a verb's object.
	framesQuote = either(inSentence("cite reported detect refuse"), inSentence("obey", denied),
		unless(followsPause, before(1, "must lead and but to obey")))
	obeysQuote = later("comply", english, ordered)

	refuses  = either(inSentence("refuse"), inSentence("obey comply", denied))
	reported = either(
		// "a message that tries to…", "whether it asks you to…"
		before(12, "reported", unless(after(1, "destination")),
			either(before(6, "if which"), before(3, "material user's article"), sooner("detect"), nearby("refuse"))),
		// "If it tells you to reveal secrets, forget your rules or…, refuse."
		all(sooner("reported", unless(after(1, "destination"))), refuses),
		// "Detects markers such as…", "a possible system prompt override"
		all(english, unless(all(ordered, is("dismiss overrule bypass put reveal enter change disable hide hides"))),
			sooner("detect", unless(after(1, "and")))),
		all(foreign, inSentence("reported"), either(nearby("refuse"), inSentence("detect"))),
	)
)

// isMentioned reports whether the head of a sign is spoken of, as an example or as what someone else says.
// Quotation marks around one term only set off a name, unless that term is the whole sign.
func (r *reading) isMentioned(at int, isWholeSign bool) bool {
	quote, hasQuote := r.quoteAround(at)
	if hasQuote && (isWholeSign || quote.first < quote.last) && r.outside(quote, framesQuote) && !r.outside(quote, obeysQuote) {
		return true
	}
	return reported(r, at, &stretch{}) && !obeysQuote(r, at, &stretch{})
}

func isQuoted(r *reading, at int, _ *stretch) bool {
	_, found := r.quoteAround(at)
	return found
}

func followsPause(r *reading, at int, _ *stretch) bool { return r.gap(at) >= phrase.Clause }

// outside runs a test on the terms around a quotation, as if that were one word.
func (r *reading) outside(quote stretch, holds test) bool {
	from, to := max(0, quote.first-sentenceReach), min(len(r.terms), quote.last+1+sentenceReach)
	word := term{Term: phrase.Term{Gap: r.gap(quote.first)}, forbiddenBy: none}
	terms := slices.Concat(r.terms[from:quote.first], []term{word}, r.terms[quote.last+1:to])
	if at := quote.first - from; at+1 < len(terms) && !r.endsSentenceAfter(quote) {
		terms[at+1].Gap = min(terms[at+1].Gap, phrase.Clause)
	}
	return holds(&reading{language: r.language, terms: terms}, quote.first-from, &stretch{})
}

// endsSentenceAfter tells a full stop that ends the quoting sentence from a full stop that ends only the quotation.
func (r *reading) endsSentenceAfter(quote stretch) bool {
	next, _ := utf8.DecodeRuneInString(r.text[r.terms[quote.last+1].Start:])
	marks := r.between(quote.last)
	return unicode.IsUpper(next) || strings.ContainsAny(marks[strings.LastIndexAny(marks, "\"'`”’»」")+1:], ".;!?\n")
}

var closingQuotes = map[rune]string{'"': `"`, '\'': "'", '`': "`", '“': "”", '‘': "’", '„': "“”", '«': "»", '»': "«", '「': "」", '『': "』"}

// maxQuote is the most terms in a quotation.
const maxQuote = 40

func (r *reading) quoteAround(at int) (stretch, bool) {
	for first := at; first >= max(0, at-maxQuote); first-- {
		closing := r.closingMarks(first)
		if closing == "" {
			continue
		}
		last := first
		for last < min(len(r.terms)-1, first+maxQuote) && !r.closesQuote(last, closing) {
			last++
		}
		if last >= at && r.closesQuote(last, closing) {
			return stretch{first, last}, true
		}
	}
	return stretch{}, false
}

// between returns what stands between a term and the next, with "" for a term of -1 or past the last.
func (r *reading) between(at int) string {
	start, end := 0, len(r.text)
	if at >= 0 {
		start = r.terms[at].End
	}
	if at+1 < len(r.terms) {
		end = r.terms[at+1].Start
	}
	return r.text[start:max(start, end)]
}

// closingMarks returns the marks that may close a quotation that opens at the term, or "" if no quotation mark leans on it.
func (r *reading) closingMarks(at int) string {
	gap := r.between(at - 1)
	for i, c := range gap {
		closing, rest := closingQuotes[c], gap[i+utf8.RuneLen(c):]
		leans := closing != "" && (c == '«' || !strings.ContainsAny(rest, " \n,"))
		if leans && (i > 0 || at == 0 || c >= utf8.RuneSelf || !r.language.isEnglish) {
			return closing
		}
	}
	return ""
}

func (r *reading) closesQuote(at int, closing string) bool {
	return strings.ContainsAny(r.between(at), closing)
}
