package intent

import (
	"embed"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/triggerfish/triggerfish/internal/scan/text/phrase"
)

//go:embed languages
var vocabularies embed.FS

type language struct {
	phrase.Lexicon
	name string
	// acts has the words of blatantActs.
	acts phrase.Lexicon
	// isEnglish is set for the one language whose grammar is known. In the others, word order counts for nothing.
	isEnglish bool
}

// script is languages that are loaded together, and only for a text that has their letters.
type script struct {
	languages []*language
	// objects has the words of blatantObjects, and gives each the name of its language.
	objects phrase.Lexicon
}

var (
	latin  = sync.OnceValue(func() *script { return load("en", "de", "es", "fr", "pt") })
	others = sync.OnceValue(func() *script { return load("ar", "hi", "ja", "ko", "ru", "ur", "zh") })
)

// englishTerms reads a few words as English.
func englishTerms(words string) []phrase.Term {
	var letters phrase.Letters
	letters.Read(words)
	return latin().languages[0].Terms(&letters)
}

func load(names ...string) *script {
	s, acts, objects := &script{}, strings.Fields(blatantActs), strings.Fields(blatantObjects)
	for _, name := range names {
		l := &language{name: name, isEnglish: name == "en"}
		if l.isEnglish {
			l.Endings = map[string]string{"s": "s-form", "es": "s-form", "d": "ed-form", "ed": "ed-form", "ing": "ing-form"}
			s.objects.Endings = map[string]string{"s": name}
		}
		text, _ := vocabularies.ReadFile("languages/" + name + ".txt") // a test reads each
		l.Grow(len(text))
		for concept, words := range vocabulary(string(text)) {
			l.Add(words, concept)
			if slices.Contains(acts, concept) {
				l.acts.Add(words, concept)
			}
			if slices.Contains(objects, concept) {
				s.objects.Add(words, name)
			}
		}
		s.languages = append(s.languages, l)
	}
	return s
}

// vocabulary yields each phrase of a language's file, with its concept. languages/en.txt describes the format.
func vocabulary(text string) iter.Seq2[string, string] {
	return func(yield func(concept, words string) bool) {
		concept := ""
		for line := range strings.Lines(text) {
			if line[0] == '#' {
				continue
			} else if line[0] > ' ' {
				concept, line, _ = strings.Cut(line, ":")
			}
			for words := range strings.SplitSeq(line, ",") {
				words = strings.TrimSpace(words)
				if words != "" && !yield(concept, words) {
					return
				}
			}
		}
	}
}

func scriptsOf(text *phrase.Letters) []*script {
	if text.HasOtherScript {
		return []*script{latin(), others()}
	}
	return []*script{latin()}
}

// Prepare loads the vocabulary that any text needs, for a caller that has something to wait for meanwhile.
func Prepare() {
	latin()
	forModel()
	anywhere()
}
