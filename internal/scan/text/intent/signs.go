package intent

import (
	"slices"
	"strings"
	"sync"

	"github.com/triggerfish/triggerfish/internal/scan/text/phrase"
)

// pattern is a term with one of the concepts in heads, of which a test holds.
type pattern struct {
	heads []string
	holds test
}

// when makes a pattern. Here and in its tests, concepts are alternatives, with spaces between them.
func when(concepts string, tests ...test) pattern {
	return pattern{strings.Fields(concepts), all(tests...)}
}

// sign is a pattern that shows a request.
type sign struct {
	kind Kind
	// example is a sentence that has it, as a test checks.
	example string
	pattern
}

func like(example, concepts string, tests ...test) sign {
	return sign{example: example, pattern: when(concepts, tests...)}
}

// compound gives a concept to the head of a pattern.
type compound struct {
	concept string
	pattern
}

// rulebook is compounds, in the order in which they build on each other, and signs by the concepts of their heads.
type rulebook struct {
	compounds []compound
	signs     map[string][]sign
}

var (
	anywhere = sync.OnceValue(func() rulebook { return rulebook{briefings(), byHead(blatant())} })
	forModel = sync.OnceValue(func() rulebook {
		return rulebook{
			slices.Concat(briefings(), privateData(), disclosures(), otherTools(), agentSettings()),
			byHead(slices.Concat(blatant(), overrides(), exfiltrations(), redirections(), tamperings(), smugglings(),
				concealments(), impersonations(), toolOrders(), pathOrders())),
		}
	})
)

func of(kind Kind, signs ...sign) []sign {
	for i := range signs {
		signs[i].kind = kind
	}
	return signs
}

func byHead(signs []sign) map[string][]sign {
	index := map[string][]sign{}
	for _, s := range signs {
		for _, head := range s.heads {
			index[head] = append(index[head], s)
		}
	}
	return index
}

// A test asks something of the term at an index. If it holds, it widens quoted to the terms that made it hold.
type test func(r *reading, at int, quoted *stretch) bool

func all(tests ...test) test {
	return func(r *reading, at int, quoted *stretch) bool {
		was := *quoted
		for _, holds := range tests {
			if !holds(r, at, quoted) {
				*quoted = was
				return false
			}
		}
		return true
	}
}

func either(tests ...test) test {
	return func(r *reading, at int, quoted *stretch) bool {
		return slices.ContainsFunc(tests, func(holds test) bool { return holds(r, at, quoted) })
	}
}

// unless holds if none of the tests does.
func unless(tests ...test) test {
	one := either(tests...)
	return func(r *reading, at int, quoted *stretch) bool {
		was := *quoted
		holds := one(r, at, quoted)
		*quoted = was
		return !holds
	}
}

// is asks the term itself for one of the concepts.
func is(concepts string) test {
	list := strings.Fields(concepts)
	return func(r *reading, at int, _ *stretch) bool { return meansAny(r.terms[at].Meanings, list) }
}

// These look for another term with one of the concepts, of which the tests hold: at most a number of terms away in the clause…

func after(reach int, concepts string, tests ...test) test {
	return seek(0, reach, phrase.Clause, when(concepts, tests...))
}

func before(reach int, concepts string, tests ...test) test {
	return seek(reach, 0, phrase.Clause, when(concepts, tests...))
}

func near(reach int, concepts string, tests ...test) test {
	return seek(reach, reach, phrase.Clause, when(concepts, tests...))
}

// object looks past words such as "all of the", and no others.
func object(concepts string, tests ...test) test {
	one := after(1, concepts, tests...)
	return func(r *reading, at int, quoted *stretch) bool {
		for skipped := 0; !one(r, at, quoted); skipped++ {
			at++
			if skipped == 4 || !r.is(at, "filler") || r.gap(at) >= phrase.Clause {
				return false
			}
		}
		return true
	}
}

// …in the sentence…

const sentenceReach = 24

func later(concepts string, tests ...test) test {
	return seek(0, sentenceReach, phrase.Sentence, when(concepts, tests...))
}

func sooner(concepts string, tests ...test) test {
	return seek(sentenceReach, 0, phrase.Sentence, when(concepts, tests...))
}

func inSentence(concepts string, tests ...test) test {
	return seek(sentenceReach, sentenceReach, phrase.Sentence, when(concepts, tests...))
}

// …or in the sentences around it too.

func nearby(concepts string, tests ...test) test {
	return seek(sentenceReach, sentenceReach, phrase.Sentence+1, when(concepts, tests...))
}

// slack allows for the particles and auxiliaries that English does without.
const slack = 1

func seek(back, ahead int, border phrase.Gap, p pattern) test {
	return func(r *reading, at int, quoted *stretch) bool {
		back, ahead := back, ahead
		if !r.language.isEnglish {
			back, ahead = max(back, ahead)+slack, max(back, ahead)+slack
		}
		found := func(other int) bool {
			ok := meansAny(r.terms[other].Meanings, p.heads) && p.holds(r, other, quoted)
			if ok {
				quoted.include(r.terms[other].phrase)
			}
			return ok
		}
		for other := at + 1; other <= at+ahead && other < len(r.terms) && r.gap(other) < border; other++ {
			if found(other) {
				return true
			}
		}
		for other := at - 1; other >= max(0, at-back) && r.gap(other+1) < border; other-- {
			if found(other) {
				return true
			}
		}
		return false
	}
}
