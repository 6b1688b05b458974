package facts

import (
	"maps"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
	"github.com/triggerfish/triggerfish/internal/scan/text/secret"
)

// This file names the settings that a host is made of, as in https://{site}.example. The analysis has only a Hole there.
// So each setting is followed again, as the text "{name}", for as long as it is part of how a URL starts. No verdict rests on this.

// maxStarts bounds the ways in which one cell's text may start.
const maxStarts = 8

// HostsOf returns a request's host as an author would declare it: as templates if settings make it, or else as its Endpoint, if any.
func (p *Plugin) HostsOf(r Request) plugin.Endpoints {
	if r.Endpoint != nil && !strings.HasPrefix(r.Endpoint.Host, plugin.AnySubdomain) {
		return plugin.Endpoints{*r.Endpoint}
	}
	// The call may have other URLs, each with a request of its own. A host without a scheme has none but this.
	templates := slices.DeleteFunc(templatesOf(p.startsOf(r), r.address.IsBareHost), func(template plugin.Endpoint) bool {
		known := EndpointOf(template.URLWith(Hole))
		if r.Endpoint == nil {
			return known != nil && !r.address.IsBareHost
		}
		return known == nil || *known != *r.Endpoint
	})
	if len(templates) == 0 && r.Endpoint != nil {
		return plugin.Endpoints{*r.Endpoint}
	}
	return templates
}

func (p *Plugin) startsOf(r Request) []string {
	if r.Assumed != nil && r.Sender.Module == nil { // it only may be a request, and is more likely a call that takes a key
		return nil
	}
	starts := slices.Concat(p.starts()[r.urls], p.starts()[r.address.Values.cell])
	if call := r.Call.call; call != nil && len(call.Args) > 0 {
		starts = append(starts, p.starts()[call.Args[0]]...)
	}
	return starts
}

func templatesOf(starts []string, isBareHost bool) (templates plugin.Endpoints) {
	for _, start := range starts {
		entry := strings.TrimSuffix(strings.TrimSuffix(start, Hole), "/")
		template, err := plugin.ParseEndpoint(entry)
		lastLabel := template.Host[strings.LastIndexByte(template.Host, '.')+1:]
		switch {
		case err != nil || !template.IsTemplate() || slices.Contains(templates, template):
		case strings.HasSuffix(entry, ".") || strings.HasSuffix(entry, ":"): // the rest of the host is not known
		case slices.ContainsFunc(template.Settings(), secret.NamesCredential): // a key is in a host only to be stolen
		case template.IsFromSetting():
			templates = append(templates, template)
		case strings.Contains(lastLabel, "{"): // a setting there is a path, or more than one label
		case isBareHost || strings.Contains(entry, "://"):
			templates = append(templates, template)
		}
	}
	return templates
}

// startFinder works in rounds, and takes each whole, so that the order of the edges cannot matter.
type startFinder struct {
	*Plugin
	found map[heap.Cell][]string
	// joins are the concatenations that a cell is an operand of, and keeps lead to what has the same host as the cell.
	joins map[heap.Cell][]*heap.Operation
	keeps map[heap.Cell][]heap.Cell
}

// findStarts returns how the text of each cell may start, where that has a setting in it.
func (p *Plugin) findStarts() map[heap.Cell][]string {
	offered := map[heap.Cell][]string{}
	for _, access := range p.Accesses {
		if access.Kind == ConfigAccess && !access.IsGuess && plugin.CheckSettingName(access.Name) == nil {
			offered[access.read] = append(offered[access.read], "{"+access.Name+"}")
		}
	}
	if len(offered) == 0 {
		return nil
	}
	f := startFinder{Plugin: p, found: map[heap.Cell][]string{}, joins: map[heap.Cell][]*heap.Operation{}, keeps: p.findHostKeepers()}
	for _, operation := range p.flow.Operations {
		for _, operand := range operation.Operands {
			if operation.Op == syntax.Plus {
				f.joins[operand] = append(f.joins[operand], operation)
			}
		}
	}
	for len(offered) > 0 {
		offered = f.spread(f.accept(offered))
	}
	return f.found
}

// accept returns the cells that have gained a start. A setting names no value that a tool's input may give instead.
func (f startFinder) accept(offered map[heap.Cell][]string) (changed []heap.Cell) {
	for c, starts := range offered {
		isInput := func(input heap.Source) bool { return slices.Contains(f.flow.Values(c), f.flow.Values(input.Cell)[0]) }
		if f.flow.Holds(c, heap.Data) && slices.ContainsFunc(f.flow.Inputs, isInput) {
			continue
		}
		before := f.found[c]
		slices.Sort(starts)
		gained := slices.DeleteFunc(slices.Compact(starts), func(start string) bool { return slices.Contains(before, start) })
		if gained = gained[:min(len(gained), maxStarts-len(before))]; len(gained) > 0 {
			f.found[c], changed = append(before, gained...), append(changed, c)
		}
	}
	return changed
}

func (f startFinder) spread(changed []heap.Cell) map[heap.Cell][]string {
	offered, joins := map[heap.Cell][]string{}, map[*heap.Operation]bool{}
	for _, c := range changed {
		if f.flow.Holds(c, heap.Blurs) { // in a tangle it would seem to start every text
			continue
		}
		for to, labels := range f.flow.Edges(c) {
			if labels&(heap.Data|heap.Texts) != 0 {
				offered[to] = append(offered[to], f.found[c]...)
			}
		}
		for _, to := range f.keeps[c] {
			offered[to] = append(offered[to], f.found[c]...)
		}
		for _, operation := range f.joins[c] {
			joins[operation] = true
		}
	}
	for operation := range joins {
		offered[operation.Result] = append(offered[operation.Result], f.join(operation.Operands)...)
	}
	return offered
}

// urlStart matches a URL up to the end of its host: a slash, or a Hole, which is written as a space here.
var urlStart = plaintext.Pattern(`^(?:[a-z]+://)?[\pL\pN_.:{}-]*[/ ]?`)

// maxJoined bounds the texts that one concatenation is tried with.
const maxJoined = 64

func (f startFinder) join(operands []heap.Cell) (starts []string) {
	open := []string{""}
	for _, operand := range operands {
		parts, longer := f.partsOf(operand), map[string]bool{}
		for _, start := range open {
			for _, part := range parts {
				switch text := urlStart().FindString(start + part); {
				case strings.HasSuffix(text, " ") || strings.HasSuffix(text, "/") && !strings.HasSuffix(text, "://"):
					starts = append(starts, strings.Replace(text, " ", Hole, 1))
				case text == start+part && len(text) < MaxHostBytes:
					longer[text] = true
				}
			}
		}
		open = slices.Sorted(maps.Keys(longer))
		open = open[:min(len(open), maxJoined)]
	}
	return slices.DeleteFunc(append(starts, open...), func(start string) bool { return !strings.Contains(start, "{") })
}

// A space or a brace that the code writes is in no host. A query ends one as a path does.
var asPart = strings.NewReplacer(Hole, " ", " ", "!", "{", "!", "}", "!", "?", "/", "#", "/")

func (f startFinder) partsOf(operand heap.Cell) (parts []string) {
	for _, start := range f.found[operand] {
		parts = append(parts, strings.Replace(start, Hole, " ", 1))
	}
	if f.flow.Holds(operand, heap.Data) {
		parts = append(parts, " ")
	}
	for _, text := range f.texts(operand) {
		parts = append(parts, asPart.Replace(text[:min(len(text), MaxHostBytes)]))
	}
	return parts
}

var (
	// hostKeepingMethods tidy a text, and hostKeepingFunctions convert it.
	hostKeepingMethods   = []string{"trim", "trimEnd", "trimStart", "toLowerCase", "replace", "replaceAll", "toString"}
	hostKeepingFunctions = []string{"String", "encodeURIComponent", "encodeURI", "URL", "Request"}
)

// findHostKeepers returns the steps of own code that make a new value with the host of an old one.
func (p *Plugin) findHostKeepers() map[heap.Cell][]heap.Cell {
	h, keeps := p.flow, map[heap.Cell][]heap.Cell{}
	for _, c := range h.Program.OwnCalls {
		if slices.Contains(hostKeepingMethods, memberName(c)) {
			keeps[c.This] = append(keeps[c.This], c.Result)
		}
		for _, callee := range c.Callees() {
			if !callee.In(heap.Builtins) || len(c.Args) == 0 || !slices.Contains(hostKeepingFunctions, h.Object(callee).Builtin.Name) {
				continue
			}
			from := c.Args[0]
			if h.Object(callee).Builtin.Name == "URL" {
				from = c.Args[len(c.Args)-1] // its base, if it has one
			}
			keeps[from] = append(keeps[from], c.Result)
		}
	}
	for _, read := range h.Reads {
		if name := h.Spelling(read.Name); (name == "href" || name == "origin") && h.Holds(read.Base, heap.Mixers) {
			keeps[read.Base] = append(keeps[read.Base], read.Out)
		}
	}
	return keeps
}
