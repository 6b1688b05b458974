package facts

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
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
	hasRoom := p.seamsFit()
	for _, text := range p.flow.AllTexts() {
		value := text.Value
		if hasRoom {
			value = withSeams(p.flow.Solution, text)
		}
		if text.Built && text.Site.Compare(first[value]) < 0 {
			first[value] = text.Site
		}
	}
	for text, site := range first {
		texts = append(texts, Text{site, text})
	}
	sortTexts(texts)
	return texts
}

// AllTexts yields every text that the analysis has met, written or built.
func (p *Plugin) AllTexts(yield func(Text) bool) {
	for _, text := range p.flow.AllTexts() {
		if text.Site.Module != nil && !yield(Text{text.Site, text.Value}) {
			return
		}
	}
}

// seamReach is how much of each end of a long part is read with its neighbours.
const seamReach = 256

// withSeams returns a text less the middles of its long parts, which are read by themselves.
func withSeams(h *heap.Solution, text *heap.Text) string {
	if text.Parts() == nil {
		return text.Value
	}
	var out strings.Builder
	for _, v := range text.Parts() {
		part := h.Text(v).Value
		if len(part) > 2*seamReach {
			part = part[:seamReach] + Hole + part[len(part)-seamReach:]
		}
		out.WriteString(part)
	}
	return out.String()
}

// maxSeams bounds what withSeams gives for all of a plugin's texts.
const maxSeams = 128 << 20

// measureSeams reports whether they are within maxSeams.
func (p *Plugin) measureSeams() bool {
	size := 0
	for _, text := range p.flow.AllTexts() {
		for _, part := range text.Parts() {
			size += min(len(p.flow.Text(part).Value), 2*seamReach)
		}
	}
	return size <= maxSeams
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
