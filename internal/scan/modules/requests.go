package modules

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// request is one place that asks a registry for a package.
type request struct {
	lockfile.Specifier
	// If a package.json declares it, dir has that file, and name and versions are its words.
	dir, name, versions string
	// needed is set if the plugin cannot run without it, and installed if it is only known from node_modules.
	needed, installed bool
}

func (r request) answeredBy(tree *lockfile.Tree, chosen *lockfile.Package) lockfile.Choice {
	return lockfile.Choice{Specifier: r.Specifier, Package: chosen, Tree: tree, Dir: r.dir, Needed: r.needed}
}

// compareRequests puts first what the plugin needs, and of that what it declares itself.
func compareRequests(a, b request) int {
	rank := func(r request) int {
		return slices.Index([]bool{r.needed && r.dir == ".", r.needed && r.dir != "", r.needed, r.installed, true}, true)
	}
	return cmp.Or(rank(a)-rank(b), strings.Compare(a.String(), b.String()), strings.Compare(a.dir, b.dir), strings.Compare(a.name, b.name))
}

// declaredRequests returns what the plugin's manifests name, and those of its members if it is the root of a workspace.
func (p *Program) declaredRequests(into *lockfile.Workspace) (requests []request) {
	read := func(dir string) (asked lockfile.Asked) {
		for _, entry := range p.config().mappings {
			if scheme, rest := plugin.CutScheme(entry.value); isRegistry(scheme) && path.Dir(entry.file.Name) == dir {
				specifier, _ := lockfile.ParseSpecifier(scheme, rest)
				asked.Imports, requests = append(asked.Imports, specifier), append(requests, request{Specifier: specifier, needed: dir == "."})
			}
		}
		for _, field := range []string{"dependencies", "devDependencies"} {
			for name, versions := range cmp.Or(p.packageIn(dir), &packageJSON{}).table(field) {
				if specifier := p.asked(name, versions); specifier.Valid() && !isRelative(versions) {
					if _, knownToDeno := p.inCatalog(name, versions); knownToDeno {
						asked.Dependencies = append(asked.Dependencies, specifier)
					}
					requests = append(requests, request{specifier, dir, name, versions, dir == "." && field == "dependencies", false})
				}
			}
		}
		return asked
	}
	into.Asked = read(".")
	if own := p.packageIn("."); own != nil {
		into.Overrides = own.fields["overrides"]
	}
	projects := p.workspace().projects
	if len(projects) == 0 || projects[0].dir != "." {
		return requests
	}
	into.Members, into.Links = map[string]lockfile.Asked{}, map[string]lockfile.Asked{}
	for _, dir := range projects[0].listed {
		into.Members[dir] = read(dir)
	}
	for _, dir := range projects[0].links {
		if linked := p.configIn(&config{}, dir); field[string](linked, "name") != "" {
			into.Links[lockfile.JSR+":"+field[string](linked, "name")+"@"+field[string](linked, "version")] = read(dir)
		}
	}
	return requests
}

// importedRequests returns what the imports so far ask for, or why one of them cannot be locked.
func (p *Program) importedRequests(wanted *Wanted) (requests []request, fault *source.Fault) {
	for _, from := range slices.Sorted(maps.Keys(p.answers)) {
		for _, target := range p.answers[from] {
			if target.unlockable != nil && (fault == nil || target.unlockable.Error() < fault.Error()) {
				fault = target.unlockable
			}
			if exact, unpinned := p.unpinnedCopy(target.entered); unpinned {
				requests, wanted.Pinned = append(requests, request{Specifier: exact, installed: true}), false
			}
			if target.Wanted.Registry == "" {
				continue
			}
			// A lock of JSR's packages may lack what one of their modules imports.
			wanted.Pinned = wanted.Pinned && target.Origin != Remote
			if source.IsInstalled(from) {
				continue
			}
			requests = append(requests, p.requestFrom(path.Dir(from), target.Wanted))
			if target.Wanted.Registry == lockfile.JSR {
				wanted.Modules = append(wanted.Modules, target.Wanted.String()+target.subpath[1:])
			}
		}
	}
	return requests, fault
}

// requestFrom finds the package.json that declares what own code in dir imports.
func (p *Program) requestFrom(dir string, wanted lockfile.Specifier) request {
	for above := range p.snapshot.Upwards(dir) {
		for _, name := range p.packageIn(above).namesFor(wanted.Name) {
			if versions, _ := p.packageIn(above).declares(name); p.asked(name, versions) == wanted {
				return request{wanted, above, name, versions, true, false}
			}
		}
	}
	return request{Specifier: wanted, needed: true}
}

// unpinnedCopy returns the exact version of a package, which may be nil, if it is in node_modules and no lockfile pins it.
func (p *Program) unpinnedCopy(found *packageJSON) (exact lockfile.Specifier, unpinned bool) {
	if found == nil || !source.IsInstalled(found.dir) || !p.snapshot.Has(found.dir) || p.locks().byVersion[found.id()] != nil {
		return exact, false
	}
	exact = lockfile.NewSpecifier(lockfile.NPM, found.name, found.version)
	return exact, exact.Valid() && found.version != "" && !p.locks().Development[found.dir]
}
