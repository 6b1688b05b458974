package phrase

import (
	"slices"
	"strconv"
	"strings"
)

// Pattern is a phrase to look for.
type Pattern struct {
	// Words is a sequence of slots. A slot lists words with "|", where "_" joins the
	// words of one choice; it may end in "?" or "*". "~3" skips up to three
	// words of any kind, and "." is the end of a clause.
	Words string
	// Accept has the last word on a match.
	Accept func(Match) bool
}

type slot struct {
	choices           []string
	optional, repeats bool
	skips             bool
	skip              int
	clauseEnd         bool
}

type compiled struct {
	slots  []slot
	accept func(Match) bool
}

// Finder looks for a set of patterns at once.
type Finder struct {
	// byStart holds, for each first three letters, the patterns that can begin so.
	byStart map[[3]byte][]*compiled
	// starts is a quick test for the first two letters.
	starts [128][128]bool
}

// NewFinder compiles patterns, each of which begins with a slot of required words.
func NewFinder(patterns ...Pattern) *Finder {
	finder := &Finder{byStart: map[[3]byte][]*compiled{}}
	for _, pattern := range patterns {
		c := &compiled{accept: pattern.Accept}
		for text := range strings.FieldsSeq(pattern.Words) {
			c.slots = append(c.slots, parseSlot(text))
		}
		for _, word := range c.slots[0].choices {
			start := [3]byte([]byte(word))
			finder.starts[start[0]][start[1]] = true
			if !slices.Contains(finder.byStart[start], c) {
				finder.byStart[start] = append(finder.byStart[start], c)
			}
		}
	}
	return finder
}

func parseSlot(text string) (s slot) {
	if count, ok := strings.CutPrefix(text, "~"); ok {
		s.skips = true
		s.skip, _ = strconv.Atoi(count)
		return s
	}
	s.repeats = strings.HasSuffix(text, "*")
	s.optional = s.repeats || strings.HasSuffix(text, "?")
	for choice := range strings.SplitSeq(strings.TrimRight(text, "?*"), "|") {
		if choice == "." {
			s.clauseEnd = true
		} else {
			s.choices = append(s.choices, reduce(choice))
		}
	}
	return s
}

// Find returns up to limit matches in the text that l has read.
func (f *Finder) Find(l *Letters, limit int) (matches []Match) {
	for start := 0; start+3 <= len(l.letters) && len(matches) < limit; start++ {
		if l.gaps[start] == inWord || !f.starts[l.letters[start]][l.letters[start+1]] {
			continue
		}
		for _, pattern := range f.byStart[[3]byte(l.letters[start:])] {
			if end := l.match(pattern.slots, start, true, 0); end > 0 {
				if match := (Match{l, start, end}); pattern.accept == nil || pattern.accept(match) {
					matches, start = append(matches, match), end-1
					break
				}
			}
		}
	}
	return matches
}

const maxRepeats = 8

// match returns where slots end if they match from at, or 0. A free slot may begin a new clause.
func (l *Letters) match(slots []slot, at int, free bool, repeats int) int {
	if len(slots) == 0 {
		if l.gaps[at] == inWord {
			return 0
		}
		return at
	}
	s := slots[0]
	if s.skips {
		for skipped := 0; skipped <= s.skip && at < len(l.letters) && l.gaps[at] != inWord; skipped++ {
			if end := l.match(slots[1:], at, true, 0); end > 0 {
				return end
			}
			if l.gaps[at] == sentence {
				break
			}
			at = l.wordEnd(at)
		}
		return 0
	}
	if s.clauseEnd && l.gaps[at] >= newline {
		return l.match(slots[1:], at, true, 0)
	}
	for _, word := range s.choices {
		if !l.spells(word, at, free) {
			continue
		}
		next, count := slots[1:], 0
		if s.repeats && repeats < maxRepeats {
			next, count = slots, repeats+1
		}
		if end := l.match(next, at+len(word), false, count); end > 0 {
			return end
		}
	}
	if s.optional {
		return l.match(slots[1:], at, free, 0)
	}
	return 0
}

func (l *Letters) spells(word string, at int, free bool) bool {
	end := at + len(word)
	if end > len(l.letters) || string(l.letters[at:end]) != word || !free && l.gaps[at] >= clause {
		return false
	}
	return !slices.ContainsFunc(l.gaps[at+1:end], func(g gap) bool { return g >= clause })
}

func (l *Letters) wordEnd(at int) int {
	for at++; l.gaps[at] == inWord; {
		at++
	}
	return at
}
