package modules

import (
	"slices"

	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// Format is how an imported file is taken.
type Format uint8

// The formats.
const (
	AsCode Format = iota // JSON too
	AsText
	AsBytes
	AsWasm
	AsAddon
)

// FormatOf decides by the import's `type` attribute, then by the file's extension.
// require runs a file of any other extension as JavaScript.
func (p *Program) FormatOf(file *source.File, typeAttribute string, require bool) Format {
	return formatOf(file.Name, typeAttribute, require, func() bool { return p.readsAsCode(file) })
}

func formatOf(name, typeAttribute string, require bool, readsAsCode func() bool) Format {
	switch extension := source.Extension(name); {
	case typeAttribute == "text":
		return AsText
	case typeAttribute == "bytes":
		return AsBytes
	case extension == ".wasm":
		return AsWasm
	case extension == ".node":
		return AsAddon
	case source.IsCode(name) || extension == ".json" || extension == "" || require || source.IsInstalled(name) && readsAsCode():
		return AsCode
	}
	return AsText
}

// readsAsCode tells a script with an odd extension, which Deno runs if it is in node_modules, from a
// style sheet or a template, which a bundler takes as text.
func (p *Program) readsAsCode(file *source.File) bool {
	isCode, known := p.oddFiles[file]
	if !known && file.NotText() == nil {
		result := p.parse(p.ctx, file, nil)
		isCode = result.stopped || result.err != nil || result.tree != nil && slices.ContainsFunc(result.tree.Nodes, func(n syntax.Node) bool {
			return slices.Contains([]syntax.Kind{syntax.Call, syntax.New, syntax.Assign, syntax.Import, syntax.Export}, n.Kind)
		})
		p.oddFiles[file] = isCode
	}
	return isCode
}
