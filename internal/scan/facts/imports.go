package facts

import (
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/flow/builtins"
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/flow/lower"
	"github.com/triggerfish/triggerfish/internal/scan/flow/taint"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// Import is an import, a require or a Worker.
type Import struct {
	Place
	// Specifier may hold a Hole.
	Specifier string
	modules.Target
	// Static is set for an import statement, without which its file cannot load.
	Static bool
	// Required is set for a require, and Optional if it may find nothing: its failure is caught, and the bundle has it fail.
	Required, Optional bool
	// Loaded is the module that it leads to, or nil.
	Loaded *modules.Module

	root *heap.Activation
	// names are the values that a computed name comes from.
	names heap.Cell
}

func importOf(record lower.Import) Import {
	isAbsent := record.Origin == modules.Missing || record.Origin == modules.Remote && source.IsInstalled(record.Site.Module.Name)
	imported := Import{
		Place: Place{Site: record.Site, in: record.In}, Specifier: record.Specifier, Target: record.Target, names: record.Names,
		Static: record.Form == lower.Static, Required: record.Form == lower.Required, Optional: record.Optional && isAbsent,
	}
	if record.Module != nil {
		imported.Loaded, imported.root = record.Module.Module, record.Module.Root
	}
	return imported
}

func (p *Plugin) gatherImports(entry *modules.Module) {
	computed, loads := map[Site]bool{}, map[*modules.Module][]*modules.Module{}
	for _, record := range p.flow.Program.Imports {
		imported := importOf(record)
		p.AllImports, loads[imported.Module] = append(p.AllImports, imported), append(loads[imported.Module], imported.Loaded)
		computed[record.Site] = computed[record.Site] || record.Origin == modules.Computed
	}
	Sort(p.AllImports, func(i Import) string { return i.Specifier })
	for _, i := range p.AllImports {
		// Where a name is computed, the texts that also reach it are likely to be only parts of it.
		isGuess := computed[i.Site] && (i.Origin == modules.Missing || i.Origin == modules.Outside || i.Origin == modules.Remote)
		if i.Origin != modules.Local && i.Origin != modules.Builtin && !isGuess && !i.Optional {
			p.Imports = append(p.Imports, i)
		}
	}
	p.Reached = map[*modules.Module]bool{}
	for pending := []*modules.Module{entry}; len(pending) > 0; pending = pending[1:] {
		if module := pending[0]; module != nil && !p.Reached[module] {
			p.Reached[module], pending = true, append(pending, loads[module]...)
		}
	}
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
