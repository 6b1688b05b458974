package modules

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// Wanted is what a plugin asks of the registries, by name alone.
type Wanted struct {
	lockfile.Workspace
	// Specifiers are all of it, and Modules the jsr: modules that own code imports.
	Specifiers []lockfile.Specifier
	Modules    []string
	// Installed are the exact versions in node_modules that are in use, and that no lockfile pins.
	Installed []lockfile.Specifier
	// Pinned is set if the lockfiles answer all that the plugin needs to run.
	Pinned bool
}

// Wanted gathers it from the imports so far, the import maps and the plugin's package.json.
func (p *Program) Wanted() (wanted Wanted) {
	var needed, development []lockfile.Specifier
	for _, entry := range p.importMaps() {
		if scheme, rest := plugin.CutScheme(entry.value); (scheme == lockfile.NPM || scheme == lockfile.JSR) && path.Dir(entry.file.Name) == "." {
			specifier, _ := lockfile.ParseSpecifier(scheme, rest)
			wanted.Imports = append(wanted.Imports, specifier)
		}
	}
	if own := p.packageIn("."); own != nil {
		for field, list := range map[string]*[]lockfile.Specifier{"dependencies": &needed, "devDependencies": &development} {
			for name, versions := range own.table(field) {
				if specifier := asSpecifier(name, versions); specifier.Valid() {
					*list = append(*list, specifier)
				}
			}
		}
	}
	wanted.Dependencies = slices.Concat(needed, development)
	needed, wanted.Pinned = append(needed, wanted.Imports...), true
	for from, answers := range p.answers {
		for _, target := range answers {
			if found := target.entered; found != nil && source.IsInstalled(found.dir) && p.snapshot.Has(found.dir) && p.locks().byVersion[found.name+"@"+found.version] == nil {
				if exact := lockfile.NewSpecifier(lockfile.NPM, found.name, found.version); exact.Valid() && found.version != "" && !p.locks().Development[found.dir] {
					wanted.Installed, wanted.Pinned = append(wanted.Installed, exact), false
				}
			}
			if target.Wanted.Registry == "" {
				continue
			}
			// A lock of JSR's packages may lack what one of their modules imports.
			wanted.Pinned = wanted.Pinned && target.Origin != Remote
			if source.IsInstalled(from) {
				continue
			}
			needed = append(needed, target.Wanted)
			if target.Wanted.Registry == lockfile.JSR {
				wanted.Modules = append(wanted.Modules, target.Wanted.String()+target.subpath[1:])
			}
		}
	}
	for _, specifier := range needed {
		locked := p.locks().choose(specifier)
		wanted.Pinned = wanted.Pinned && locked != nil && specifier.Allows(locked.Version)
	}
	wanted.Specifiers, wanted.Installed = inOrder(append(needed, development...)), inOrder(wanted.Installed)
	slices.Sort(wanted.Modules)
	return wanted
}

func inOrder(specifiers []lockfile.Specifier) []lockfile.Specifier {
	set := map[lockfile.Specifier]bool{}
	for _, specifier := range specifiers {
		set[specifier] = true
	}
	return slices.SortedFunc(maps.Keys(set), func(a, b lockfile.Specifier) int { return strings.Compare(a.String(), b.String()) })
}
