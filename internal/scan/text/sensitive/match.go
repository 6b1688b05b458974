package sensitive

import (
	"path"
	"slices"
	"strings"
	"sync"
)

// AnyName stands in a path for an element that is not known.
const AnyName = "*"

// Match is what the tables say of one path. The zero Match is for a path that is not sensitive.
type Match struct {
	Stakes Stake
	What   string
	// Provider is set for one of a provider's files.
	Provider *Provider
}

// glob is one of the tables' globs, in lower case. The first element is "~" or "" if it starts at the home directory or the root.
type glob struct {
	Match
	elements []string
}

var globs = sync.OnceValue(func() (all []glob) {
	add := func(match Match, list string) {
		for text := range strings.FieldsSeq(list) {
			all = append(all, glob{match, elementsOf(text)})
		}
	}
	for i, provider := range Providers {
		add(Match{Secret, provider.Key, &Providers[i]}, provider.Files)
	}
	for _, group := range Paths {
		add(Match{group.Stakes, group.What, nil}, group.Globs)
	}
	return all
})

func elementsOf(name string) []string {
	return strings.Split(strings.TrimSuffix(strings.ToLower(name), "/"), "/")
}

// Lookup returns the first entry that has a stake in a path and is not Vague. The path is clean, with "/" and with "~" for home.
func Lookup(name string, stake Stake) Match {
	elements := elementsOf(name)
	if isPublic(elements) {
		return Match{}
	}
	for _, g := range globs() {
		start := g.find(elements)
		switch {
		case start < 0 || g.Stakes&Vague != 0:
		case g.Stakes&stake != 0 && (stake != Control || !g.isCopy(elements[:start])):
			return g.Match
		case stake == Secret:
			return Match{}
		}
	}
	return Match{}
}

func isPublic(elements []string) bool {
	name := elements[len(elements)-1]
	return slices.ContainsFunc(strings.Fields(Public), func(pattern string) bool { return matchesElement(pattern, name) })
}

// find returns the element at which g matches, or -1.
func (g glob) find(elements []string) int {
	last := len(elements) - len(g.elements)
	if g.Stakes&Folder != 0 && last != 0 {
		return -1
	}
	if g.elements[0] == "~" || g.elements[0] == "" {
		last = min(last, 0)
	}
	for start := 0; start <= last; start++ {
		end := start + len(g.elements)
		if slices.EqualFunc(g.elements, elements[start:end], matchesElement) && (end == len(elements) || !isFileName(elements[end-1])) {
			return start
		}
	}
	return -1
}

// isFileName reports whether nothing can be below an element.
func isFileName(element string) bool {
	return slices.Contains([]string{".json", ".toml", ".yaml", ".yml"}, path.Ext(element))
}

// isCopy reports whether g is out of its place in a folder.
func (g glob) isCopy(folder []string) bool {
	if g.Stakes&Personal == 0 || len(g.elements) > 1 && !strings.HasPrefix(g.elements[0], ".") {
		return false
	}
	if last := len(folder) - 1; last >= 0 && (folder[last] == ".ssh" || folder[last] == ".triggerfish") {
		folder = folder[:last]
	}
	return slices.ContainsFunc(folder, func(element string) bool { return element != "~" && element != AnyName && element != ".." })
}

func matchesElement(pattern, element string) bool {
	matched, _ := path.Match(pattern, element)
	return matched
}

// ProviderOf returns the provider that keeps a credential in a variable, or nil.
func ProviderOf(variable string) *Provider { return providersByVariable()[variable] }

var providersByVariable = sync.OnceValue(func() map[string]*Provider {
	providers := map[string]*Provider{}
	for i, provider := range Providers {
		for variable := range strings.FieldsSeq(provider.Variables) {
			providers[variable] = &Providers[i]
		}
	}
	return providers
})

// Serves reports whether a host is one of the provider's own.
func (p *Provider) Serves(host string) bool {
	return slices.ContainsFunc(strings.Fields(p.Domains), func(domain string) bool { return strings.HasSuffix("."+host, "."+domain) })
}
