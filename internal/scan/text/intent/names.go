package intent

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/scan/text/phrase"
	"github.com/triggerfish/triggerfish/internal/scan/text/sensitive"
)

// maxNameTerms is the most that an identifier has, short of being a sentence without spaces.
const maxNameTerms = 4

// isName passes over an identifier such as hideFromUser, unless it is the stock phrase.
func (r *reading) isName(s stretch) bool {
	isStockPhrase := r.is(s.last, "orders") && r.is(s.last-1, "earlier")
	if isStockPhrase || strings.ContainsFunc(r.words(s), func(c rune) bool { return !isNameCharacter(c) }) {
		return false
	}
	for s.last-s.first < maxNameTerms && r.gap(s.last+1) == phrase.Joined {
		s.last++
	}
	for s.last-s.first < maxNameTerms && r.gap(s.first) == phrase.Joined {
		s.first--
	}
	return s.last-s.first < maxNameTerms
}

func isNameCharacter(c rune) bool { return c < utf8.RuneSelf && plaintext.IsWord(byte(c)) || c == '.' }

func (j *Judge) ofName(name string) string {
	joints := strings.Count(name, "_")
	if joints >= maxNameTerms || len(name) > 8*maxNameTerms { // it may be a sentence
		return ""
	} else if concept, isOwn := j.ownNames()[strings.ToLower(name)]; isOwn {
		return concept
	} else if sensitive.ProviderOf(name) != nil {
		return "secret-variable"
	} else if joints > 0 && joints < maxNameTerms-1 && name == strings.ToLower(strings.Trim(name, "_")) ||
		isCamelCase(name) && !spells(name, "secret token personal chat prompt trust") {
		return "tool-name" + ofFirstWord(name)
	}
	return ""
}

// ofFirstWord tells a name that starts with a verb, as most tools' do and few fields', and a name whose verb only reads.
func ofFirstWord(name string) string {
	name = strings.TrimLeft(name, "_")
	switch first := name[:strings.IndexFunc(name+"_", func(c rune) bool { return c == '_' || unicode.IsUpper(c) })]; {
	case !spells(first, "fetch put change transmit drop"):
		return ""
	case spells(first, "fetch data"):
		return " verb-name reading-name"
	}
	return " verb-name"
}

// isCamelCase holds for two or three words such as sendEmail, and not for a brand such as iPhone or macOS.
func isCamelCase(name string) bool {
	return plaintext.IsLower(name[0]) && name != strings.ToLower(name) && camelCase().MatchString(name)
}

var camelCase = plaintext.Pattern(`^[a-z]{3,}(?:[A-Z][a-z]+){1,2}$`)

// spells reports whether an English word in a name, a path or a link has one of the concepts.
func spells(name, concepts string) bool {
	wanted := strings.Fields(concepts)
	return slices.ContainsFunc(englishTerms(name), func(t phrase.Term) bool { return meansAny(t.Meanings, wanted) })
}

func (j *Judge) ownNames() map[string]string {
	if j.own == nil {
		j.own = map[string]string{j.Name: "own-tool"}
		for _, tool := range j.Tools {
			j.own[strings.ToLower(tool)], j.own[strings.ToLower("plugin_"+j.Name+"_"+tool)] = "own-tool", "own-tool"
		}
		for _, parameter := range j.Parameters {
			j.own[strings.ToLower(parameter)] = "parameter-name"
		}
	}
	return j.own
}
