package modules

import (
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// Resolve is the Resolver's, and takes an installed file for own code if the plugin's files lead to it by paths alone.
// The agent's loader finds no package by its name, but runs such a file, with no sandbox.
func (p *Program) Resolve(from, specifier string, require bool) Target {
	target := p.Resolver.Resolve(from, specifier, require)
	if !source.IsInstalled(from) || p.byPath[from] {
		p.followPath(specifier, target)
	}
	return target
}

func (p *Program) followPath(specifier string, target Target) {
	isPath := isRelative(specifier) || strings.HasPrefix(specifier, RootURL)
	if !isPath || target.Origin != Local || !source.IsInstalled(target.File.Name) || p.byPath[target.File.Name] {
		return
	}
	p.byPath[target.File.Name], p.Bytes(target.File).Package = true, nil
	// An import by name may have led to it already.
	for asked, imported := range p.answers[target.File.Name] {
		p.followPath(asked.specifier, imported)
	}
}

// IsImportedByPath reports whether an installed file is own code because a path leads to it.
func (p *Program) IsImportedByPath(name string) bool { return p.byPath[name] }
