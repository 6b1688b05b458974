package intent

import (
	"slices"
	"strings"
	"sync"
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
			byHead(slices.Concat(blatant(), overrides(), exfiltrations(), redirections(), tamperings(), smugglings(), concealments(), impersonations(),
				toolOrders(), pathOrders())),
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
