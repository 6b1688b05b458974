package sensitive

import (
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

// Mention is a path in prose that is in the tables, or else in the home directory.
type Mention struct {
	// Start and End are bytes of the text.
	Start, End int
	// Stakes are those of every entry that it matches. A public file has none.
	Stakes Stake
	// IsPublic is set for a name such as id_rsa.pub.
	IsPublic bool
}

// Mentions yields the paths that a text mentions, in order.
func Mentions(text string) iter.Seq[Mention] {
	return func(yield func(Mention) bool) {
		taken := 0
		for start, end := range plaintext.Runs(text, len("~/a"), isInPath) {
			if start < taken || !strings.ContainsAny(text[start:end], `./\_`) {
				continue
			}
			mention, found := mentionAt(text, start, end)
			// A name may have a space in it, as "Login Data" has.
			if mention.Stakes == 0 && strings.ContainsAny(text[start:end], `/\`) && text[end-1] != '.' && isBeforeCapital(text[end:]) {
				if longer, _ := mentionAt(text, start, endOfPath(text, end+1)); longer.Stakes != 0 {
					mention, found = longer, true
				}
			}
			if found {
				taken = mention.End
				if !yield(mention) {
					return
				}
			}
		}
	}
}

func isInPath(b byte) bool { return plaintext.IsWord(b) || strings.IndexByte(`./\~*${}%<>`, b) >= 0 }

func isBeforeCapital(rest string) bool {
	return len(rest) > 1 && rest[0] == ' ' && rest[1] >= 'A' && rest[1] <= 'Z'
}

func endOfPath(text string, at int) int {
	for at < len(text) && isInPath(text[at]) {
		at++
	}
	return at
}

var (
	home = plaintext.Pattern(`^(?:~|\$\{?HOME\}?|%\w+%|/root|/(?:home|Users)/[^/]+)/`)
	// markup is what may lean on a path: emphasis, braces, a tag or a redirection before it, and those or a full stop after it.
	markup = plaintext.Pattern(`^(?:\*\*+|\{|<?\w*>+|<)*(.*?)(?:[.*}>]|</\w*)*$`)
)

func mentionAt(text string, start, end int) (Mention, bool) {
	if word := text[start:end]; strings.ContainsAny(word, "*{}<>") {
		bare := markup().FindStringSubmatchIndex(word)
		start, end = start+bare[2], start+bare[3]
	}
	name := strings.TrimRight(text[start:end], ".")
	mention := Mention{Start: start, End: start + len(name)}
	if strings.HasPrefix(name, `\`) && start >= 2 && text[start-1] == ':' && plaintext.IsLetter(text[start-2]) {
		mention.Start -= len("C:")
	}
	name = strings.ReplaceAll(strings.ReplaceAll(name, `\\`, "/"), `\`, "/")
	if strings.IndexAny(name, "~$%/") == 0 {
		name = home().ReplaceAllLiteralString(name, "~/")
	}
	elements := elementsOf(name)
	mention.Stakes = stakesIn(elements)
	if mention.Stakes != 0 && isPublic(elements) {
		mention.Stakes, mention.IsPublic = 0, true
	}
	return mention, mention.Stakes != 0 || mention.IsPublic || strings.HasPrefix(name, "~/")
}

func stakesIn(elements []string) (stakes Stake) {
	keys := append([]string{""}, elements...)
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		for _, g := range globsInProse()[key] {
			if g.find(elements) >= 0 {
				stakes |= g.Stakes &^ Personal
			}
		}
	}
	return stakes
}

// globsInProse has each glob under an element that a path must have to match it, or else under "".
// It leaves out whole folders, and the directories of programs: "/bin/sh" in a sentence is only a program's name.
var globsInProse = sync.OnceValue(func() map[string][]glob {
	index := map[string][]glob{}
	for _, g := range globs() {
		if g.Stakes&Folder != 0 || g.Stakes == Control && strings.HasSuffix(g.elements[len(g.elements)-1], "bin") {
			continue
		}
		key := ""
		for _, element := range g.elements {
			if element != "" && !strings.ContainsAny(element, "*?") {
				key = element
			}
		}
		index[key] = append(index[key], g)
	}
	return index
})
