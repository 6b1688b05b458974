package intent

import (
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/scan/phrase"
)

// markProhibitions gives the items under a heading such as "You must never:" its negation. Of each item, the first sentence has it.
func (r *reading) markProhibitions() {
	negation, isInItem := none, false
	for at := 1; at < len(r.terms); at++ {
		marks := r.between(at - 1)
		lineBreak := strings.LastIndexByte(marks, '\n')
		hasColon := strings.ContainsAny(marks, ":：") && r.gap(at) >= phrase.Clause
		if negation == none && !hasColon && lineBreak < 0 {
			continue
		}
		startsItem := lineBreak >= 0 && (isBullet(marks[lineBreak+1:]) || r.isItemNumber(at)) || has(" - ", "•")(marks)
		switch {
		case hasColon && (lineBreak >= 0 || !isInItem):
			negation, isInItem = r.negationOfHeading(at-1), startsItem || lineBreak < 0
		case startsItem && negation == none:
			negation, isInItem = r.negationOfHeading(at-1), true
		case startsItem, r.isItemNumber(at - 1):
			isInItem = true
		case lineBreak >= 0 && (r.gap(at) == phrase.Sentence || !strings.HasSuffix(marks, "  ")): // an indented line goes on with its item
			negation = none
		case r.gap(at) == phrase.Sentence && !strings.ContainsAny(marks, ";；"):
			isInItem = false
		}
		if isInItem = isInItem && negation != none; isInItem {
			r.terms[at].forbiddenBy = negation
		}
	}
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
		isNegation := r.is(at, "never") || r.is(at, "forbidden") || !r.language.isEnglish && (r.is(at, "not") || r.is(at, "not-after"))
		if isNegation {
			hasVerb := r.language.isEnglish && !r.is(at, "forbidden") && at < last && !r.isAny(at+1, afterNegation)
			if hasVerb || others > 2 || isConditional(r, at, &stretch{}) || r.is(at-1, "not") {
				return none
			}
			return at
		}
		if !slices.ContainsFunc(afterNegation, func(concept string) bool { return r.is(at, concept) }) {
			others++
		}
		if r.gap(at) >= phrase.Newline {
			break
		}
	}
	return none
}

var isConditional = before(8, "if")

// startOfList returns the start of the line that heads a list, if an offset is in one, so that it is read with its items.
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
