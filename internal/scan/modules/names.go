package modules

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// bare finds a package by its name alone.
func (r *Resolver) bare(dir, specifier string, how search) Target {
	name, subpath := lockfile.SplitName(specifier)
	around := r.packageAround(dir)
	if around != nil && around.name == name && around.exports != nil {
		if target := r.enter(around.dir, subpath, how); target.Origin != Missing {
			return target
		}
	}
	if !source.IsInstalled(dir) {
		if found := r.localNamed(dir, name); found != nil && !r.yields(found, dir, name, how) {
			return r.enterLocal(found, subpath, how)
		}
	}
	target := r.installed(dir, name, subpath, how)
	if target.Origin != Remote {
		return target
	} else if source.IsInstalled(dir) {
		// A package may have a member of the workspace for its peer.
		if _, declared := around.declares(name); declared && r.anyMember(name) != nil {
			return r.enterLocal(r.anyMember(name), subpath, how)
		}
		return target
	}
	// Deno pins the dependencies of a package.json in its own lockfile, and needs no node_modules.
	for above := range r.snapshot.Upwards(dir) {
		if wanted, declared := r.dependency(r.packageIn(above), name); declared {
			return r.versioned(dir, wanted, subpath, how)
		}
	}
	switch versions, declared := around.declares(name); {
	case strings.HasPrefix(versions, "patch:") || strings.HasPrefix(versions, "catalog:") && !r.asked(name, versions).Valid():
		target.unlockable = source.FaultIn(around.file.Name, name+" is patched, or in a catalog that is not found",
			"Install it with your package manager.")
	case declared: // the plugin provides the peers of a local dependency
		if wanted, declared := r.dependency(r.packageIn("."), name); declared {
			return r.versioned(".", wanted, subpath, how)
		}
	}
	return target
}

// inPlaceOfBuiltin finds a declared dependency that has a built-in's name. Own code imports that where Deno manages the packages.
func (r *Resolver) inPlaceOfBuiltin(dir, specifier string, how search) Target {
	if mode := r.config().nodeModulesDir; (mode == "auto" || mode == "none") && !how.require && !source.IsInstalled(dir) {
		name, _ := lockfile.SplitName(specifier)
		if _, declared := r.dependency(r.memberAround(dir), name); declared {
			return r.bare(dir, specifier, how)
		}
	}
	return Target{Origin: Missing}
}

// dependency returns what a package.json, which may be nil, asks of a registry under a name.
func (r *Resolver) dependency(p *packageJSON, name string) (lockfile.Specifier, bool) {
	if p == nil {
		return lockfile.Specifier{}, false
	}
	versions, declared := p.table("dependencies")[name]
	wanted := r.asked(name, versions)
	return wanted, declared && wanted.Valid()
}

// installed looks in each node_modules at or above dir, and in what the lockfile would put there.
func (r *Resolver) installed(dir, name, subpath string, how search) Target {
	result := Target{Origin: Remote}
	if !fs.ValidPath(name) {
		return result
	}
	for dir := range r.snapshot.Upwards(dir) {
		if path.Base(dir) == "node_modules" {
			continue
		}
		root := r.followLock(path.Join(dir, "node_modules", name))
		if how.require && subpath == "." && (r.packageIn(root) == nil || r.packageIn(root).exports == nil) {
			if target := r.file(root, search{require: true}); target.Origin != Missing {
				return target
			}
		}
		if target := r.enter(root, subpath, how); target.Origin != Missing {
			return target
		}
		if found := r.packageIn(root); found != nil {
			result.Origin = Missing
			if found.exports != nil || !how.require {
				break
			}
		}
	}
	return result
}

// enter finds a subpath of the package in root.
func (r *Resolver) enter(root, subpath string, how search) (target Target) {
	found := r.packageIn(root)
	if found != nil && !how.require {
		root = found.dir // import follows a link before it joins a path to it
	}
	switch {
	case found != nil && found.fault != nil:
		return Target{Origin: Unusable, Fault: found.fault}
	case found != nil && found.exports != nil:
		target = r.mapped(root, lookUp(found.exports, subpath, how), how)
	case subpath == ".":
		target = r.directory(root, how)
	default:
		target = r.path(root, subpath, how)
	}
	if found != nil {
		target.entered, target.subpath = found, subpath
	}
	return target
}

// mapped follows a target of "exports" or "imports", which is a file's whole name.
func (r *Resolver) mapped(root, relative string, how search) Target {
	if relative == "" {
		return Target{Origin: Missing}
	}
	return r.path(root, strings.TrimRight(relative, "/"), search{lenient: how.lenient})
}

func (r *Resolver) privateImport(dir, specifier string, how search) Target {
	around := r.packageAround(dir)
	if !how.require && !how.lenient && !source.IsInstalled(dir) {
		around = r.memberAround(dir)
	}
	if around == nil || around.imports == nil {
		if how.require {
			return r.bare(dir, specifier, how)
		}
		return Target{Origin: Remote}
	}
	mapped := lookUp(around.imports, specifier, how)
	switch scheme, _ := plugin.CutScheme(mapped); {
	case strings.HasPrefix(mapped, "./"):
		return r.mapped(around.dir, mapped, how)
	case mapped == "" || mapped[0] == '#':
		return Target{Origin: Remote}
	case scheme == "":
		// Here alone, a package wins over the built-in of its name.
		if target := r.bare(around.dir, mapped, how); target.Origin == Local || builtin(mapped) == "" {
			return target
		}
	}
	return r.unmapped(around.dir, mapped, how)
}

// memberAround is packageAround for an import of own code, for which Deno passes over a package.json that is in no workspace.
func (r *Resolver) memberAround(dir string) *packageJSON {
	for dir := range r.snapshot.Upwards(dir) {
		owns := func(p *project) bool { return p.reader == r && slices.Contains(p.listed, dir) }
		isMember := dir == "." || path.Base(dir) == ".." || slices.ContainsFunc(r.workspace().projects, owns)
		if found := r.packageIn(dir); found != nil && isMember {
			return found
		}
	}
	return nil
}
