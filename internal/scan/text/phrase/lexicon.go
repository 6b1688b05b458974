package phrase

import (
	"bytes"
	"iter"
	"slices"
	"strings"
)

// Lexicon gives words and phrases their meanings.
type Lexicon struct {
	// Endings may follow a word of minStem letters or more, and add a meaning.
	Endings map[string]string

	// Every scan builds its lexicons anew, so they are a few flat lists. The first entry is none.
	entries  []entry
	letters  []byte
	meanings [][]string
	// chains lead to the entries by the hash of their first bytes, and starts is a quick test for those.
	chains [1 << 11]uint32
	starts [1 << 10]uint64
	// lengths has a bit for each number of bytes that a start has.
	lengths uint8
	scratch Letters
}

const minStem = 4

type entry struct {
	start uint32
	// These are indexes: of its letters, of its meanings, and of the next entry in its chain.
	from, to, meanings, next uint32
	// isStem lets any letters follow.
	isStem bool
}

// Grow makes room for a vocabulary that takes some bytes to write.
func (x *Lexicon) Grow(size int) {
	x.entries, x.letters = slices.Grow(x.entries, size/7), slices.Grow(x.letters, 2*size)
}

// Add gives a phrase a meaning. "(a|b|)" in it is a choice, and a final "*" stands for any ending.
func (x *Lexicon) Add(phrase, meaning string) {
	if before, rest, isChoice := strings.Cut(phrase, "("); isChoice {
		choices, after, _ := strings.Cut(rest, ")")
		for choice := range strings.SplitSeq(choices, "|") {
			x.Add(before+choice+after, meaning)
		}
		return
	}
	x.scratch.Read(phrase)
	letters, isStem, start := x.scratch.letters, strings.HasSuffix(phrase, "*"), startOf(x.scratch.letters)
	link := x.chain(start)
	for ; *link != 0; link = &x.entries[*link].next {
		if known := &x.entries[*link]; known.isStem == isStem && bytes.Equal(x.letters[known.from:known.to], letters) {
			known.meanings = x.keep(append(slices.Clip(x.meanings[known.meanings]), meaning)...)
			return
		}
	}
	if len(x.entries) == 0 {
		x.entries = append(x.entries, entry{})
	}
	*link = uint32(len(x.entries))
	x.entries = append(x.entries, entry{start, uint32(len(x.letters)), uint32(len(x.letters) + len(letters)), x.keep(meaning), 0, isStem})
	x.letters = append(x.letters, letters...)
	x.starts[hash(start)/64] |= 1 << (hash(start) % 64)
	x.lengths |= 1 << min(len(letters), startBytes)
}

func (x *Lexicon) chain(start uint32) *uint32 { return &x.chains[int(hash(start))%len(x.chains)] }

// keep returns the index of some meanings. Phrases that are added in a row mostly share theirs.
func (x *Lexicon) keep(meanings ...string) uint32 {
	if len(x.meanings) == 0 || !slices.Equal(x.meanings[len(x.meanings)-1], meanings) {
		x.meanings = append(x.meanings, slices.Clone(meanings))
	}
	return uint32(len(x.meanings) - 1)
}

const startBytes = 4

func startOf(letters []byte) (start uint32) {
	for _, b := range letters[:min(len(letters), startBytes)] {
		start = start<<8 | uint32(b)
	}
	return start
}

func hash(start uint32) uint32 { return start * 0x9E3779B1 >> 16 }

// Term is a word of a text, or several that a Lexicon lists as one.
type Term struct {
	// Start and End are its bytes in the text.
	Start, End int
	Gap        Gap
	// Meanings is empty for a word that is not listed. It is shared: clip it before appending.
	Meanings []string
}

// signsPerWord is how many characters of a script without spaces count as a word.
const signsPerWord = 3

// Terms splits the text that l has read, taking the longest phrase at each place.
func (x *Lexicon) Terms(l *Letters) []Term {
	terms, signs := make([]Term, 0, l.Len()), 0
	for i := 0; i < l.Len(); {
		w := l.words[i]
		meanings, next := x.longest(l, i)
		isLoose := w.isSign && meanings == nil
		if isLoose && signs%signsPerWord > 0 && w.gap == Space {
			terms[len(terms)-1].End = int(w.end)
		} else {
			terms, signs = append(terms, Term{int(w.start), int(l.words[next-1].end), w.gap, meanings}), 0
		}
		i = next
		if isLoose {
			signs++
		}
	}
	return terms
}

// Listed yields the terms that have a meaning and start in a range of words, each with the index of its first.
func (x *Lexicon) Listed(l *Letters, from, to int) iter.Seq2[int, Term] {
	return func(yield func(int, Term) bool) {
		for i := max(0, from); i < min(to, l.Len()); i++ {
			meanings, next := x.longest(l, i)
			if w := &l.words[i]; meanings != nil && !yield(i, Term{int(w.start), int(l.words[next-1].end), w.gap, meanings}) {
				return
			}
		}
	}
}

// longest returns the meanings of the phrases that reach farthest from a word, and the word after them.
func (x *Lexicon) longest(l *Letters, first int) (meanings []string, next int) {
	rest := l.letters[l.words[first].letter:]
	next = first + 1
	var start uint32
	for i, b := range rest[:min(len(rest), startBytes)] {
		start = start<<8 | uint32(b)
		if x.lengths&(2<<i) == 0 || x.starts[hash(start)/64]&(1<<(hash(start)%64)) == 0 {
			continue
		}
		for at := *x.chain(start); at != 0; at = x.entries[at].next {
			e := &x.entries[at]
			if e.start != start || !bytes.HasPrefix(rest, x.letters[e.from:e.to]) {
				continue
			}
			length := int(e.to - e.from)
			after, ending := l.span(first, length)
			found := x.meanings[e.meanings]
			if added, isEnding := x.Endings[string(ending)]; isEnding && length >= minStem {
				found = append(slices.Clip(found), added)
			} else if len(ending) > 0 && !e.isStem {
				continue
			}
			if after > next || after == next && meanings == nil {
				meanings, next = found, after
			} else if after == next {
				meanings = slices.Concat(meanings, found)
			}
		}
	}
	return meanings, next
}

// span returns the word after a number of letters, or 0 if a clause ends among them, and what is left of the word that they end in.
func (l *Letters) span(first, length int) (after int, ending []byte) {
	end := l.words[first].letter + int32(length)
	for after = first + 1; l.words[after].letter < end; after++ {
		if l.words[after].gap >= Quote {
			return 0, nil
		}
	}
	return after, l.letters[end:l.words[after].letter]
}
