package intent

import (
	"slices"

	"github.com/triggerfish/triggerfish/internal/scan/text/phrase"
)

// passage is a stretch of a text that is worth reading in a language.
type passage struct {
	start, end int
	language   *language
}

const (
	// actReach is how many words may stand between an act and its object, where each character of Japanese, or of a word that is spaced out, is one.
	actReach = 40
	// margin is how many bytes to either side of an object are read with it.
	margin = 300
)

// passages returns those of a text in which a blatant sign could stand.
func passages(text string, letters *phrase.Letters) (found []passage) {
	last, actless := map[*language]int{}, map[*language]int{}
	for _, s := range scriptsOf(letters) {
		for word, object := range s.objects.Listed(letters, 0, letters.Len()) {
			for _, l := range s.languages {
				if !slices.Contains(object.Meanings, l.name) {
					continue
				}
				// No word is searched twice, however many objects it is near.
				actless[l] = l.firstAct(letters, max(actless[l], word-actReach), word+actReach)
				if actless[l] == word+actReach {
					continue
				}
				// Blank space may have pushed the act far from its object.
				act := letters.Start(actless[l])
				p := passage{max(0, min(act, object.Start)-margin), min(len(text), max(act, object.End)+margin), l}
				if i, ok := last[l]; ok && found[i].end >= p.start {
					found[i].end = max(found[i].end, p.end)
				} else {
					p.start = startOfList(text, p.start)
					last[l], found = len(found), append(found, p)
				}
			}
		}
	}
	return found
}

// firstAct returns the first of a range of words that starts an act, or else the range's end.
func (l *language) firstAct(letters *phrase.Letters, from, to int) int {
	for word := range l.acts.Listed(letters, from, to) {
		return word
	}
	return to
}
