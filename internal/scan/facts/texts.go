package facts

import (
	"cmp"
	"iter"
	"slices"
	"strings"
)

// Text is a string, which may hold Holes, and where it is made.
type Text struct {
	Site
	Value string
}

func sortTexts(texts []Text) {
	slices.SortFunc(texts, func(a, b Text) int { return cmp.Or(a.Compare(b.Site), strings.Compare(a.Value, b.Value)) })
}

func (p *Plugin) literals() []Text {
	texts := make([]Text, 0, len(p.flow.AllTexts()))
	for _, module := range p.Modules {
		for site, text := range p.flow.Program.Literals(module) {
			texts = append(texts, Text{site, text})
		}
	}
	return texts
}

func (p *Plugin) folded() (texts []Text) {
	first := map[string]Site{}
	for _, text := range p.flow.AllTexts() {
		if text.Built && text.Site.Compare(first[text.Value]) < 0 {
			first[text.Value] = text.Site
		}
	}
	for text, site := range first {
		texts = append(texts, Text{site, text})
	}
	sortTexts(texts)
	return texts
}

// Names yields every name of a variable or a property.
func (p *Plugin) Names() iter.Seq2[Site, string] {
	return func(yield func(Site, string) bool) {
		for _, module := range p.Modules {
			for site, name := range p.flow.Program.Names(module) {
				if !yield(site, name) {
					return
				}
			}
		}
	}
}
