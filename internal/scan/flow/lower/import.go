package lower

import (
	"cmp"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/flow/builtins"
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// Import is one name that an import, a require or a Worker is given.
type Import struct {
	heap.At
	// Specifier may hold a Hole.
	Specifier string
	Form      Form
	modules.Target
	// Optional is set for a require whose failure is caught.
	Optional bool
	// Names are the values that a computed name comes from. It is 0 if only a mixer makes the call.
	Names cell
	// Module is what a local import leads to.
	Module *Module
}

// Form is how an import is written.
type Form uint8

// The forms.
const (
	Static Form = iota
	Dynamic
	Required
)

// importModule returns what importing, or requiring, specifier gives.
func (p *Program) importModule(at heap.At, specifier, typeAttribute string, form Form) cell {
	target := p.modules.Resolve(at.Module.Name, specifier, form == Required)
	values := p.importTarget(at, specifier, typeAttribute, form, target)
	if target.Also != nil {
		return at.Union(values, p.importTarget(at, target.Also.Mapped, typeAttribute, form, *target.Also))
	}
	return values
}

func (p *Program) importTarget(at heap.At, specifier, typeAttribute string, form Form, target modules.Target) cell {
	require := form == Required
	record := Import{At: at, Specifier: strings.TrimPrefix(specifier, modules.RootURL), Form: form, Target: target}
	record.Optional = require && at.Thrown != at.In.Thrown
	var values cell
	switch target.Origin {
	case modules.Builtin:
		values = at.NameBuiltin(builtins.Named(target.Builtin))
	case modules.Local:
		format := p.modules.FormatOf(target.File, typeAttribute, require)
		record.Module, values = p.importFile(at, target.File, format, require)
		if format == modules.AsWasm {
			record.Problem = cmp.Or(record.Problem, p.linkWasm(at, target.File, form))
		}
	default:
		values = p.unseen(specifier)
	}
	p.Imports = append(p.Imports, record)
	return values
}

// linkWasm gives a WebAssembly module what it imports, as if its importer had taken that. It returns why that will fail, or nil.
func (p *Program) linkWasm(at heap.At, file *source.File, form Form) *plugin.Diagnostic {
	imports, problem := p.modules.WasmImports(at.Module, file)
	namespaces := map[string]cell{}
	for _, imported := range imports {
		if namespaces[imported.Module] == 0 {
			namespaces[imported.Module] = p.importTarget(at, imported.Module, "", min(form, Dynamic),
				p.modules.Resolve(file.Name, imported.Module, false))
		}
		at.Mix(p.foreign[file.Name], at.LoadFor(heap.Present, namespaces[imported.Module], p.h.Name(imported.Name)))
	}
	return problem
}

// unseen returns the mixer of a module whose code is not read.
func (p *Program) unseen(specifier string) cell {
	if p.foreign[specifier] == nil {
		p.foreign[specifier] = p.newRoot("", 0).At(heap.Site{}).NewForeign("code that the scan cannot see")
	}
	return p.h.Only(p.foreign[specifier].Value)
}

func (p *Program) importFile(at heap.At, file *source.File, format modules.Format, require bool) (imported *Module, values cell) {
	asDefault := func(v value) cell {
		namespace := at.NewNamespace()
		p.h.Add(p.h.Declare(namespace, p.h.Name("default"), at.Site), v)
		return p.h.Only(namespace.Value)
	}
	var module *modules.Module
	switch format {
	case modules.AsCode:
		imported = p.module(p.modules.Code(file))
		values = p.h.Only(imported.Namespace.Value)
		if require {
			values = imported.required()
		}
		importer := p.instances[at.Module]
		importer.imported = append(importer.imported, imported)
		return imported, values
	case modules.AsText:
		module = p.modules.Text(file)
		module.ImportedAsText = true
		values = asDefault(p.h.NewText(strings.ToValidUTF8(module.Text, "\uFFFD"), heap.Site{Module: module}))
	case modules.AsBytes:
		module, values = p.modules.Bytes(file), asDefault(at.NewData())
	case modules.AsWasm:
		module, values = p.modules.Bytes(file), p.unseen(file.Name)
		at.NameBuiltin(builtins.Named(builtins.WasmImport))
	default:
		module, values = p.modules.Bytes(file), p.unseen(file.Name)
		at.NameBuiltin(builtins.Named(builtins.AddonImport))
	}
	// It is not lowered, since it may be imported as code too.
	return &Module{Module: module}, values
}

// importDynamic is import(), require() or new Worker().
func (p *Program) importDynamic(c *heap.Call, specifiers cell, require bool) {
	h, at, attribute := p.h, c.ArgAt(0), ""
	if at.Module == nil {
		return // unseen code calls it, and is a finding for having been given it
	}
	if options := c.ArgAt(1).Node; options != c.Node {
		attribute = typeAttribute(at.Module.Tree, options)
	}
	result, form := c.Result, Required
	if !require {
		form = Dynamic
		promise := c.NewPromise()
		result = c.Cell()
		c.Resolve(promise, result)
		h.Add(c.Result, promise.Value)
	}
	names := at.Stringify(specifiers)
	h.Each(names, heap.All, func(v value) {
		if specifier, constant := h.ConstantText(v); constant {
			h.Flow(p.importModule(at, specifier, attribute, form), result)
			if !require && at.Module.Tree.Kind(at.Node) != syntax.String {
				p.modules.NoteIndirect(at.Module, specifier, attribute)
			}
			return
		}
		// A name that may only be missing is computed too: "undefined" can be spelled into another.
		record := Import{At: at, Specifier: heap.Hole, Form: form, Target: modules.Target{Origin: modules.Computed}}
		if c.Assumed == nil && !c.Outside {
			record.Names = names
		}
		if v.In(heap.Texts) {
			record.Specifier = h.Text(v).Value
		}
		if scheme, _ := plugin.CutScheme(record.Specifier); scheme == "data" || scheme == "blob" {
			record.Origin = modules.Inline
		}
		if v != heap.Spurious || h.Holds(specifiers, heap.SpuriousValues|heap.Blurs) {
			p.Imports = append(p.Imports, record)
			h.Add(result, heap.Unknown)
			if at.Module.Package == nil {
				h.Add(result, p.anyOwnModule().Value)
			}
		}
	})
}

// modulesPerGroup keeps the prototypes of one object within what a cell holds.
const modulesPerGroup = 200

// anyOwnModule returns an object that has the exports of all the plugin's own files.
func (p *Program) anyOwnModule() *heap.Object {
	if p.anyModule == nil {
		at := p.newRoot("", 0).At(heap.Site{})
		p.anyModule = at.NewNamespace()
		for roots := range slices.Chunk(p.modules.Roots, modulesPerGroup) {
			group := at.NewNamespace()
			p.h.Inherit(p.anyModule, p.h.Only(group.Value))
			for _, root := range roots {
				p.h.Inherit(group, p.h.Only(p.module(root).Namespace.Value))
			}
		}
	}
	return p.anyModule
}

// typeAttribute finds `type: "…"` below n.
func typeAttribute(tree *syntax.Tree, n syntax.ID) string {
	for pair := n; n != 0 && tree.Contains(n, pair); pair++ {
		if tree.Kind(pair) == syntax.Pair && tree.Name(tree.Key(pair)) == "type" && tree.Kind(tree.Value(pair)) == syntax.String {
			return tree.Name(tree.Value(pair))
		}
	}
	return ""
}
