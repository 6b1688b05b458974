package facts

import (
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// Import is an import, a require or a Worker whose code was not read.
type Import struct {
	Place
	// Specifier may hold a Hole.
	Specifier string
	Origin    modules.Origin
	Fault     *source.Fault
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
		if record.Origin != modules.Local && record.Origin != modules.Builtin && !isGuess {
			p.Imports = append(p.Imports, Import{Place{Site: record.Site, in: record.In}, record.Specifier, record.Origin, record.Fault})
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
