package catalog

import (
	"slices"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// rank says how well an entry matches a query, best first.
type rank int

const (
	wholeName rank = iota
	startOfName
	partOfName
	wholeTag
	partOfTag
	partOfDescription
	scatteredWords
	noMatch
)

// Search returns the latest version of each plugin whose name, description and
// tags hold every word of the query: best match first, then by name.
func (c *Catalog) Search(query string) []Entry {
	folder := cases.Fold()
	fold := func(text string) string { return folder.String(norm.NFKC.String(text)) }
	words := strings.Fields(fold(query))
	var ranked [noMatch][]Entry
	for rest := c.Entries; len(rest) > 0; {
		versions := leadingPlugin(rest, rest[0].Name)
		rest = rest[len(versions):]
		entry := Latest(versions)
		if r := match(words, entry.Name, fold(strings.Join(entry.Tags, "\n")), fold(entry.Description)); r != noMatch {
			ranked[r] = append(ranked[r], entry)
		}
	}
	return slices.Concat(ranked[:]...)
}

// match takes folded text, with one tag a line.
func match(words []string, name, tags, description string) rank {
	phrase, asName := strings.Join(words, " "), strings.Join(words, "-")
	switch {
	case slices.ContainsFunc(words, func(word string) bool {
		return !strings.Contains(name, word) && !strings.Contains(tags, word) && !strings.Contains(description, word)
	}):
		return noMatch
	case name == asName:
		return wholeName
	case strings.HasPrefix(name, asName):
		return startOfName
	case strings.Contains(name, asName):
		return partOfName
	case slices.Contains(strings.Split(tags, "\n"), phrase):
		return wholeTag
	case strings.Contains(tags, phrase):
		return partOfTag
	case strings.Contains(description, phrase):
		return partOfDescription
	}
	return scatteredWords
}
