package facts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/flow/lower"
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
}

func importOf(record lower.Import) Import {
	return Import{Place{Site: record.Site, in: record.In}, record.Specifier, record.Target, record.Form == lower.Static}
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

func (p *Plugin) importsInOrder() []lower.Import {
	return slices.SortedFunc(slices.Values(p.flow.Program.Imports), func(a, b lower.Import) int {
		return cmp.Or(a.Compare(b.Site), strings.Compare(a.Specifier, b.Specifier))
	})
}
