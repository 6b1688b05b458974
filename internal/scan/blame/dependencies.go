package blame

import (
	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
	"github.com/triggerfish/triggerfish/internal/scan/facts"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// Dependency is a package that is inlined or imported, whether or not it is pinned or can be had.
type Dependency struct {
	// Span finds the import, outside node_modules, that leads to it. Through is what that names, if it is another package.
	Span    func() source.Span
	Through string
	lockfile.Specifier
	// ID is its name@version, if it is package code or inlined.
	ID string
}

// Dependencies returns each once for each file, outside node_modules, that imports it or is the first to lead to it.
func (p *Plugin) Dependencies() (list []Dependency) {
	type step struct {
		record, first facts.Import
	}
	type use struct {
		by *modules.Module
		of lockfile.Specifier
	}
	var pending []step
	imports, seen := map[*modules.Module][]facts.Import{}, map[use]bool{}
	for _, record := range p.AllImports {
		if from := record.Module; source.IsInstalled(from.Name) {
			imports[from] = append(imports[from], record)
		} else {
			pending = append(pending, step{record, record})
		}
	}
	for ; len(pending) > 0; pending = pending[1:] {
		record, first := pending[0].record, pending[0].first
		found := Dependency{Span: first.Span}
		if record.Site != first.Site {
			found.Through = first.Specifier
		}
		if record.Loaded != nil {
			if pinned := record.Loaded.Package; pinned != nil {
				found.ID = pinned.String()
			}
			for _, next := range imports[record.Loaded] {
				pending = append(pending, step{next, first})
			}
			delete(imports, record.Loaded)
		}
		for _, found.Specifier = range p.program.PackagesOf(record.Specifier, record.Target) {
			if key := (use{first.Module, found.Specifier}); !seen[key] && !record.Optional {
				seen[key], list = true, append(list, found)
			}
		}
	}
	for _, inlined := range p.program.Inlined() {
		span := func() source.Span { return inlined.Span }
		list = append(list, Dependency{Span: span, Specifier: inlined.Specifier, ID: inlined.Name + "@" + inlined.Range})
	}
	return list
}

// Inventory returns every package that the plugin has a known version of.
func (p *Plugin) Inventory() []modules.Held { return p.program.Inventory() }

// Entry returns mod.ts, or nil when it could not be read.
func (p *Plugin) Entry() *modules.Module { return p.program.Entry() }
