package modules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/parse/scope"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
	"github.com/triggerfish/triggerfish/internal/scan/parse/wasm"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// MissingExports returns a problem for each name that one of the importers takes from a module which does not export it.
func (p *Program) MissingExports(importers []*Module) (problems []plugin.Diagnostic) {
	known := map[*Module]*exportList{}
	for _, importer := range importers {
		tree := importer.Tree
		if strings.Contains(importer.Text, ".wasm") && sourcePhase().MatchString(importer.Text) {
			continue // its tree has no sign of that, and it has a problem of its own
		}
		for statement := range tree.Children(0) {
			if tree.Kind(statement) != syntax.Import || tree.Find(statement, syntax.Attributes) != 0 {
				continue
			}
			from := p.moduleNamedBy(importer, statement)
			for part := range tree.Children(statement) {
				name := "default"
				if tree.Kind(part) == syntax.Specifier {
					name = tree.Name(tree.Key(part))
				} else if tree.Kind(part) != syntax.Identifier {
					continue
				}
				if !mayBeType(importer, part) && !p.mayExport(from, name, known, map[*Module]bool{}) {
					problems = append(problems, plugin.NewDiagnostic("import-name", importer.Span(part).Location(),
						fmt.Sprintf("%s has no export %q", from.Name, name), "Correct the name. If it is a type, import it with `import type`."))
				}
			}
		}
	}
	return problems
}

// mayBeType picks a name that a TypeScript file imports and never uses. It is in the tree only if the file's imports were all kept.
func mayBeType(importer *Module, part syntax.ID) bool {
	binding, _ := importer.Scopes.Lookup(cmp.Or(importer.Tree.Alias(part), part))
	return binding.FirstUse == binding.LastUse && strings.Contains(source.Extension(importer.Name), "ts")
}

// moduleNamedBy returns nil unless an import or an export leads to a file that was read.
func (p *Program) moduleNamedBy(importer *Module, statement syntax.ID) *Module {
	specifier := importer.Tree.Name(importer.Tree.Find(statement, syntax.String))
	if target := p.answers[importer.Name][importOf{specifier, false}]; target.Origin == Local {
		return p.byName[target.File.Name]
	}
	return nil
}

type exportList struct {
	names map[string]bool
	// stars are the modules of `export * from`. One that is nil may export anything.
	stars []*Module
}

func (p *Program) mayExport(module *Module, name string, known map[*Module]*exportList, visited map[*Module]bool) bool {
	if module == nil || visited[module] {
		return module == nil
	}
	if known[module] == nil {
		known[module] = p.exportsOf(module)
	}
	visited[module] = true
	return known[module].names[name] || slices.ContainsFunc(known[module].stars, func(star *Module) bool {
		return star == nil || name != "default" && p.mayExport(star, name, known, visited)
	})
}

func (p *Program) exportsOf(module *Module) *exportList {
	list, tree := &exportList{names: map[string]bool{}}, module.Tree
	if linkage, err := wasm.Read(module.Raw); err == nil {
		for _, exported := range linkage.Exports {
			list.names[exported.Name] = true
		}
		return list
	} else if tree == nil || tree.Find(0, syntax.Export) == 0 || !source.IsCode(module.Name) {
		return &exportList{stars: []*Module{nil}}
	}
	for statement := range tree.Children(0) {
		if tree.Kind(statement) == syntax.Export && !tree.Has(statement, syntax.Default) && tree.Kind(tree.Operand(statement)) == syntax.String {
			list.stars = append(list.stars, p.moduleNamedBy(module, statement))
		}
	}
	for name := range scope.Exported(tree) {
		list.names[name] = true
	}
	return list
}
