package modules

import (
	"maps"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// Script is a command of the plugin's own package.json, which npm may run outside any sandbox.
type Script struct {
	File          *source.File
	Name, Command string
}

// Scripts returns them by name. If there are any, Named knows the file, though it is no part of All.
func (p *Program) Scripts() (scripts []Script) {
	found := p.packageIn(".")
	if found == nil {
		return nil
	} else if found.fault != nil && p.unreadScripts() == nil {
		p.note(PackageJSON, "unread-config", "this file is not read: "+found.fault.Reason, "Mend the file.")
	}
	commands := found.table("scripts")
	for _, name := range slices.Sorted(maps.Keys(commands)) {
		if p.withScripts == nil {
			p.withScripts = &Module{File: found.file}
		}
		scripts = append(scripts, Script{found.file, name, commands[name]})
	}
	return scripts
}

// unreadScripts returns a fault if the plugin's package.json cannot be read, and may have scripts. A package manager
// may read what we cannot: npm takes any size and depth, and Bun takes comments.
func (p *Program) unreadScripts() *source.Fault {
	found := p.packageIn(".")
	if found == nil || found.fault == nil {
		return nil
	}
	// An escape may spell a letter of the key.
	if found.file != nil && !strings.Contains(found.file.Text, "scripts") && !strings.Contains(found.file.Text, `\u00`) {
		return nil
	}
	return source.FaultIn(PackageJSON, "npm may run its scripts, which cannot be read: "+found.fault.Reason, "Mend the file, or remove it.")
}
