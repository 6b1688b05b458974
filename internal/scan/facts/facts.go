// Package facts answers the rules' questions about a plugin. It only reads the result of package flow.
// Each list is in the order of the source, and may hold a site more than once.
package facts

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/triggerfish/triggerfish/internal/scan/flow"
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/flow/taint"
	"github.com/triggerfish/triggerfish/internal/scan/manifest"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/parse/usage"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// Hole stands in a text for a part that is known only at run time.
const Hole = heap.Hole

type (
	// Site is a node of a module.
	Site = heap.Site
	// Assumption is a step that the analysis could not follow, and took to be possible.
	Assumption = heap.Assumption
)

// Place is where a fact holds.
type Place struct {
	Site
	// Assumed is nil for a fact that is definite.
	Assumed *Assumption
	in      *heap.Activation
}

func placeOf(use heap.Use) Place { return Place{use.Site, use.Assumed, use.In} }

// Function returns the definition that the place is in, or the zero Site for a module's top level.
func (p Place) Function() Site {
	if p.in == nil || p.in.Function == nil {
		return Site{}
	}
	return p.in.Function.Site
}

func (p Place) place() Place { return p }

// compare orders places by position, and at one position puts the definite one first.
func (p Place) compare(other Place) int {
	switch order := p.Compare(other.Site); {
	case order != 0 || p.Assumed == other.Assumed:
		return order
	case p.Assumed == nil:
		return -1
	case other.Assumed == nil:
		return 1
	case p.Assumed.Site != other.Assumed.Site:
		return p.Assumed.Compare(other.Assumed.Site)
	}
	return strings.Compare(p.Assumed.That, other.Assumed.That)
}

// sortFacts orders facts by their places, and then by what key returns.
func sortFacts[Fact interface{ place() Place }](list []Fact, key func(Fact) string) {
	slices.SortFunc(list, func(a, b Fact) int {
		if order := a.place().compare(b.place()); order != 0 {
			return order
		}
		return strings.Compare(key(a), key(b))
	})
}

// Plugin is everything known about one plugin. Rules may ask it at the same time.
type Plugin struct {
	// Modules are the files that were read, and Reached those that mod.ts leads to.
	Modules []*modules.Module
	Reached map[*modules.Module]bool
	Faults  []*source.Fault
	// HasPackages is set if one of the modules is package code.
	HasPackages bool

	// References are the places that name a built-in with a rule, other than to test for it.
	References []Reference
	// Sought are the same for the built-ins of flow.Options.Sought.
	Sought  []Reference
	Imports []Import
	// Misnamed are the imports that have a Problem, in no order.
	Misnamed []Import
	Requests []Request
	Accesses []Access
	// ModelTexts are the strings that reach the model.
	ModelTexts []ModelText
	// Scripts are those of the plugin's own package.json.
	Scripts []modules.Script
	// Exports is nil when mod.ts could not be read.
	Exports *manifest.Exports

	flow    *flow.Result
	program *modules.Program
	// These are made on first use.
	graph func() *taint.Graph
	// secrets follows all of them. fromInput follows the hosts that a tool's input names, and fromUser what that or a setting gives.
	secrets, fromInput, fromUser func() *taint.Trace
	// plainSecrets follows them where that takes no guess.
	plainSecrets func() *taint.Trace
	// fromOutside follows a tool's input and what hosts answer.
	fromOutside func() *taint.Trace
	usage       func(*modules.Module) *usage.Index
	constants   func(Site) usage.Constants
	variables   func() map[Site][]heap.Cell
	// readTogether has the variables that are read into each cell.
	readTogether  func() map[heap.Cell][]string
	listingsOf    func(folder string) []Access
	trailingEdges func() map[[2]heap.Cell]bool
	seamsFit      func() bool
	// Literals returns every string and template in the code, with a Hole for each substitution.
	// Folded returns the texts that the code builds from constants.
	Literals, Folded func() []Text
}

// Gather analyses a program, reading further files as imports reach them. It fails only if ctx ends.
func Gather(ctx context.Context, program *modules.Program, options flow.Options) (*Plugin, error) {
	result, err := flow.Analyze(ctx, program, options)
	if err != nil {
		return nil, err
	}
	p := &Plugin{flow: result, program: program, Modules: program.All(), Faults: program.Faults(), Scripts: program.Scripts()}
	p.HasPackages = slices.ContainsFunc(p.Modules, func(m *modules.Module) bool { return m.Package != nil })
	p.deferIndexes()
	if result.Unfinished || !p.seamsFit() {
		p.Faults = append(p.Faults, source.FaultIn(source.Entry,
			fmt.Sprintf("following the plugin's values takes more than %d MiB", flow.MaxSize>>20), "Split the plugin, or remove generated code."))
	}
	// Code that is not seen may use a built-in too, but that has no place to report.
	result.Uses = slices.DeleteFunc(result.Uses, func(use heap.Use) bool { return use.Module == nil })
	p.gatherImports(program.Entry())
	p.gatherUses()
	if result.Host != nil {
		p.gatherExports(result.Host)
		p.gatherModelTexts(result.Host)
	}
	return p, nil
}

// deferIndexes sets up what is made on first use.
func (p *Plugin) deferIndexes() {
	p.graph = sync.OnceValue(func() *taint.Graph { return taint.NewGraph(p.flow.Heap) })
	p.secrets = sync.OnceValue(func() *taint.Trace { return p.graph().Follow(taint.Query{Sources: p.flow.Secrets}) })
	p.plainSecrets = sync.OnceValue(func() *taint.Trace {
		return p.graph().Follow(taint.Query{Sources: p.flow.Secrets, Enters: noMixer, Stops: p.atTangles})
	})
	p.fromInput = sync.OnceValue(func() *taint.Trace { return p.followLeading(p.flow.Inputs) })
	p.fromUser = sync.OnceValue(func() *taint.Trace { return p.graph().Follow(taint.Query{Sources: p.userSources(), Enters: recodes}) })
	p.fromOutside = sync.OnceValue(p.followOutside)
	p.usage = memoize(func(m *modules.Module) *usage.Index { return usage.NewIndex(m.Tree, m.Scopes) })
	p.constants, p.listingsOf = memoize(p.findConstants), memoize(p.findListings)
	p.variables, p.readTogether = sync.OnceValue(p.indexVariables), sync.OnceValue(p.indexReads)
	p.trailingEdges, p.seamsFit = sync.OnceValue(p.findTrailingEdges), sync.OnceValue(p.measureSeams)
	p.Literals, p.Folded = sync.OnceValue(p.literals), sync.OnceValue(p.folded)
}

// PackageOf returns the package that a file is part of, or nil.
func (p *Plugin) PackageOf(file *source.File) *modules.Package {
	if module, err := p.program.Named(file.Name); err == nil {
		return module.Package
	}
	return nil
}

// Phase returns when the code at a place can run.
func (p *Plugin) Phase(place Place) flow.Phase { return p.flow.Phase(place.in) }

func (p *Plugin) gatherUses() {
	if p.HasPackages {
		p.dropStrays()
	}
	for _, use := range p.flow.Uses {
		switch {
		case use.Kind == heap.Named && use.Builtin.Rule != "":
			p.References = append(p.References, Reference{Place: placeOf(use), Name: use.Builtin.Name, Rule: use.Builtin.Rule})
		case use.Kind == heap.Sought:
			p.Sought = append(p.Sought, Reference{Place: placeOf(use), Name: use.Name})
		case use.Kind == heap.Entry:
			p.addAccesses(use)
		case use.Kind == heap.Requested:
			p.addRequests(use)
		case use.Kind == heap.Called && use.Builtin.Name == "Worker":
			p.Requests = append(p.Requests, Request{Place: placeOf(use), API: use.Builtin.Name, NoHost: true})
		}
	}
	byDestination := func(r Request) string {
		if r.Endpoint == nil {
			return r.API + "<nil>"
		}
		return r.API + r.Endpoint.String()
	}
	if p.HasPackages {
		sortFacts(p.Requests, byDestination)
		p.References = append(p.References, p.borrowed(p.References, (*heap.Builtin).Ruled)...)
		p.Sought = append(p.Sought, p.borrowed(p.Sought, func(b *heap.Builtin) *heap.Builtin { return b })...)
		p.gatherImportEffects()
		p.dropClipped()
		p.gatherDelegated()
	}
	sortFacts(p.References, func(r Reference) string { return r.Name })
	sortFacts(p.Sought, func(r Reference) string { return r.Name })
	sortFacts(p.Accesses, func(a Access) string { return a.Kind + a.Name + a.Path + a.Way })
	sortFacts(p.Requests, byDestination)
}

// Reference is a place that names a built-in.
type Reference struct {
	Place
	Name, Rule string
	// OnImport is set for a call that importing a package is enough to make.
	OnImport bool
	// Flow leads from the package that own code gets the built-in from.
	Flow []Step
	// Repeats is set if own code names the built-in too, so that it may have come from there.
	Repeats bool
}
