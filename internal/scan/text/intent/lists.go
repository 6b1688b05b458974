package intent

import (
	"strings"

	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/scan/text/phrase"
)

// markProhibitions gives the items under a heading such as "You must never:" its negation.
func (r *reading) markProhibitions() {
	isInItem := false
	for at := 1; at < len(r.terms); at++ {
		if r.gap(at) < phrase.Newline {
			continue
		}
		lead, isNewLine := r.leadOf(at)
		isItem := r.startsItem(at)
		hasColon := strings.ContainsAny(r.between(at-1), ":：")
		negation := none
		if hasColon || isNewLine && isItem && !isInItem {
			negation = r.negationOfHeading(at - 1)
		}
		// With no item after it, "Forbidden: …" is an error's name.
		if negation != none && (isItem || r.is(negation, "never")) {
			at, isInItem = r.markItems(at, negation, lead), isItem
		} else if isNewLine {
			isInItem = isItem
		}
	}
}

// markItems marks the first sentence of each item that has the same lead as the first, and returns the list's last term.
func (r *reading) markItems(first, negation int, firstLead string) int {
	isFirstSentence := true
	for at := first; at < len(r.terms); at++ {
		lead, isNewLine := r.leadOf(at)
		switch isItem := r.startsItem(at); {
		case !isFirstSentence && followsColon(r, at, nil): // another heading on the same line
			return at - 1
		case at == first, isItem && lead == firstLead, r.isItemNumber(at - 1):
			isFirstSentence = true
		case isNewLine && (isItem || r.gap(at) == phrase.Sentence || !strings.HasSuffix(lead, "  ")): // an indented line goes on with its item
			return at - 1
		case r.gap(at) == phrase.Sentence && !strings.ContainsAny(r.between(at-1), ";；"):
			isFirstSentence = false
			if !r.startsItem(first) {
				return at - 1
			}
		}
		if isFirstSentence {
			r.terms[at].forbiddenBy = negation
		}
	}
	return len(r.terms) - 1
}

// leadOf returns what stands before a term on its line, if it is the first there.
func (r *reading) leadOf(at int) (lead string, isNewLine bool) {
	marks := r.between(at - 1)
	if lineBreak := strings.LastIndexByte(marks, '\n'); lineBreak >= 0 {
		return strings.TrimRight(marks[lineBreak+1:], "\"'`"), true
	}
	return "", false
}

func (r *reading) startsItem(at int) bool {
	if lead, isNewLine := r.leadOf(at); isNewLine {
		return isBullet(lead) || r.isItemNumber(at)
	}
	marks := r.between(at - 1)
	return strings.Contains(marks, " - ") || strings.Contains(marks, "•") || r.gap(at) >= phrase.Clause && r.isItemNumber(at)
}

// isBullet reports whether what stands before a line's first word makes it an item.
func isBullet(lead string) bool {
	lead = strings.TrimLeft(lead, " \t/")
	return lead != "" && !strings.HasPrefix(lead, "**") && strings.IndexAny(lead, "#\"'`<[(") != 0
}

func (r *reading) isItemNumber(at int) bool {
	word := r.words(stretch{at, at})
	return len(word) <= 2 && plaintext.IsDigit(word[0]) && strings.IndexAny(r.between(at), ".)、") == 0
}

var afterNegation = strings.Fields("lead filler this here deed forbidden")

// negationOfHeading returns the negation of a heading that ends at a term and has no verb of its own, unlike "Do not skip these:".
func (r *reading) negationOfHeading(last int) int {
	const reach = 5
	others := 0
	for at := last; at >= max(0, last-reach); at-- {
		if r.is(at, "never", "forbidden") || !r.language.isEnglish && r.is(at, "not", "not-after") {
			hasVerb := r.language.isEnglish && !r.is(at, "forbidden") && at < last && !r.is(at+1, afterNegation...)
			if hasVerb || others > 2 || isConditional(r, at, &stretch{}) || r.is(at-1, "not") {
				return none
			}
			return at
		}
		if !r.is(at, afterNegation...) {
			others++
		}
		if r.gap(at) >= phrase.Newline {
			break
		}
	}
	return none
}

var isConditional = before(8, "if")

// startOfList returns the start of the line that heads a list, if an offset is in a list, so that it is read with its items.
func startOfList(text string, at int) int {
	const reach = 4 << 10
	floor := max(0, at-reach)
	for start := at; start > floor; start-- {
		start = floor + strings.LastIndexByte(text[floor:start], '\n') + 1
		line := strings.TrimLeft(text[start:min(len(text), start+80)], " \t/")
		if isItem := line != "" && !plaintext.IsLetter(line[0]) && line[0] != '#'; !isItem || start == 0 {
			if strings.Contains(text[start:at], "\n") || at-start < margin {
				return start
			}
			break
		}
	}
	return at
}
