package modules

import (
	"cmp"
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

// Wanted gathers what the plugin asks for from the imports so far, the import maps and the plugin's package.json.
func (p *Program) Wanted() (wanted Wanted) {
	var needed, development []lockfile.Specifier
	for _, entry := range p.config().mappings {
		if scheme, rest := plugin.CutScheme(entry.value); isRegistry(scheme) && path.Dir(entry.file.Name) == "." {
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
			if exact, unpinned := p.unpinnedCopy(target.entered); unpinned {
				wanted.Installed, wanted.Pinned = append(wanted.Installed, exact), false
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

// unpinnedCopy returns the exact version of a package, which may be nil, if it is in node_modules and no lockfile pins it.
func (p *Program) unpinnedCopy(found *packageJSON) (exact lockfile.Specifier, unpinned bool) {
	if found == nil || !source.IsInstalled(found.dir) || !p.snapshot.Has(found.dir) || p.locks().byVersion[found.id()] != nil {
		return exact, false
	}
	exact = lockfile.NewSpecifier(lockfile.NPM, found.name, found.version)
	return exact, exact.Valid() && found.version != "" && !p.locks().Development[found.dir]
}

func inOrder(specifiers []lockfile.Specifier) []lockfile.Specifier {
	slices.SortFunc(specifiers, func(a, b lockfile.Specifier) int { return strings.Compare(a.String(), b.String()) })
	return slices.Compact(specifiers)
}

// PackagesOf returns the packages that an import may lead into, each with the versions that it may have.
func (p *Program) PackagesOf(specifier string, target Target) []lockfile.Specifier {
	if target.Origin == Remote && target.Wanted.Name == "" {
		if name, _ := lockfile.SplitName(cmp.Or(target.Mapped, specifier)); lockfile.ValidName(name) {
			return []lockfile.Specifier{{Name: name, Range: lockfile.AnyVersion}}
		}
	}
	if target.Origin != Local {
		if target.Wanted.Name == "" {
			return nil
		}
		return []lockfile.Specifier{target.Wanted}
	}
	if module := p.byName[target.File.Name]; module != nil && module.Package != nil {
		return []lockfile.Specifier{{Name: module.Package.Name, Range: module.Package.Version}}
	}
	// Nothing vouches for an unverified copy, so it goes by its folder's name as well as its own.
	for root := range roots(target.File.Name) {
		folder := root[strings.LastIndex(root, "node_modules/")+len("node_modules/"):]
		copied := cmp.Or(p.packageJSONs[root], &packageJSON{})
		version := cmp.Or(copied.version, lockfile.AnyVersion)
		return []lockfile.Specifier{{Name: folder, Range: version}, {Name: cmp.Or(copied.name, folder), Range: version}}
	}
	return nil
}
