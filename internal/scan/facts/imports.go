package facts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/flow/builtins"
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/flow/lower"
	"github.com/triggerfish/triggerfish/internal/scan/flow/taint"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// Import is an import, a require or a Worker. Those of Plugin.Imports lead to code that was not read.
type Import struct {
	Place
	// Specifier may hold a Hole.
	Specifier string
	modules.Target
	// Static is set for an import statement, without which its file cannot load.
	Static bool
	// names are the values that a computed name comes from.
	names heap.Cell
}

func importOf(record lower.Import) Import {
	return Import{Place{Site: record.Site, in: record.In}, record.Specifier, record.Target, record.Form == lower.Static, record.Names}
}

// isOptional reports whether an import may find nothing: its failure is caught, and the bundle has it fail.
func isOptional(record lower.Import) bool {
	return record.Optional && (record.Origin == modules.Missing || record.Origin == modules.Remote && source.IsInstalled(record.Site.Module.Name))
}

func (p *Plugin) gatherImports(entry *modules.Module) {
	computed, imported := map[Site]bool{}, map[*modules.Module][]*modules.Module{}
	for _, record := range p.flow.Program.Imports {
		computed[record.Site] = computed[record.Site] || record.Origin == modules.Computed
		if record.Module != nil {
			imported[record.Site.Module] = append(imported[record.Site.Module], record.Module.Module)
		}
	}
	for _, record := range p.flow.Program.Imports {
		// Where a name is computed, the texts that also reach it are likely to be only parts of it.
		isGuess := computed[record.Site] && (record.Origin == modules.Missing || record.Origin == modules.Outside || record.Origin == modules.Remote)
		fact := importOf(record)
		if record.Origin != modules.Local && record.Origin != modules.Builtin && !isGuess && !isOptional(record) {
			p.Imports = append(p.Imports, fact)
		}
		if record.Problem != nil {
			p.Misnamed = append(p.Misnamed, fact)
		}
	}
	sortFacts(p.Imports, func(i Import) string { return i.Specifier })

	p.Reached = map[*modules.Module]bool{}
	for pending := []*modules.Module{entry}; len(pending) > 0; pending = pending[1:] {
		if module := pending[0]; !p.Reached[module] {
			p.Reached[module], pending = true, append(pending, imported[module]...)
		}
	}
}

// OwnImports returns the import statements and import() calls of the own code that mod.ts leads to, wherever they lead.
func (p *Plugin) OwnImports() (imports []Import) {
	for _, record := range p.flow.Program.Imports {
		if module := record.Site.Module; record.Form != lower.Required && p.Reached[module] && !source.IsInstalled(module.Name) {
			imports = append(imports, importOf(record))
		}
	}
	sortFacts(imports, func(i Import) string { return i.Specifier })
	return imports
}

// foreignModule is a name that an allow-list would not have.
const foreignModule = "https://elsewhere.example/code.js"

// MayBeAnyModule reports whether no test keeps a computed name to a list.
func (p *Plugin) MayBeAnyModule(computed Import) bool {
	return p.sieve(computed.Module, foreignModule).Admits(computed.Node)
}

// ChosenBy returns how text from a tool's input or from the network comes to say where an import's code is, or nil.
func (p *Plugin) ChosenBy(computed Import) *Flow {
	if computed.names == 0 || p.staysInPlugin(computed) {
		return nil
	}
	path := p.fromOutside().To(computed.names)
	// A bundle's `require` is handed all over, so no other guess will do.
	if path == nil || path.Assumed != nil && !isOfBuiltin(path.Assumed) || !p.MayBeAnyModule(computed) {
		return nil
	}
	return flowOf(path, Step{computed.Site, "it names the code here"})
}

func (p *Plugin) followOutside() *taint.Trace {
	return p.graph().Follow(taint.Query{
		Sources: slices.Concat(p.flow.Inputs, p.flow.Responses),
		Stops:   p.atTangles,
		Enters:  func(mixer *heap.Object) bool { return mixer.StandsFor() == builtins.Connection || recodes(mixer) },
	})
}

// staysInPlugin reports whether each text that a computed name may be only chooses among the plugin's own files.
func (p *Plugin) staysInPlugin(computed Import) bool {
	return !slices.ContainsFunc(p.texts(computed.names), func(text string) bool {
		text = builtins.PathOfURL(text)
		isOwn := strings.HasPrefix(text, "./") || strings.HasPrefix(text, "../") || strings.HasPrefix(text, builtins.PluginFolder)
		return strings.Contains(text, Hole) && !isOwn
	})
}

func (p *Plugin) importsInOrder() []lower.Import {
	return slices.SortedFunc(slices.Values(p.flow.Program.Imports), func(a, b lower.Import) int {
		return cmp.Or(a.Compare(b.Site), strings.Compare(a.Specifier, b.Specifier))
	})
}
