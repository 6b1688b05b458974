package modules

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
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
	if target := r.installed(dir, name, subpath, how); target.Origin != Remote || around == nil || IsInstalled(dir) {
		return target
	}
	// Deno pins the dependencies of a package.json in its own lockfile, and needs no node_modules.
	for above := range r.snapshot.Upwards(dir) {
		if wanted, declared := r.packageIn(above).dependency(name); declared {
			return r.versioned(dir, wanted, subpath, how)
		}
	}
	return Target{Origin: Remote}
}

// dependency returns what a package.json, which may be nil, asks of a registry under a name.
func (p *packageJSON) dependency(name string) (lockfile.Specifier, bool) {
	if p == nil {
		return lockfile.Specifier{}, false
	}
	versions, declared := p.table("dependencies")[name]
	wanted := asSpecifier(name, versions)
	return wanted, declared && wanted.Valid()
}

// asSpecifier reads a dependency of a package.json, which may be an alias.
func asSpecifier(name, versions string) lockfile.Specifier {
	if scheme, rest := Scheme(versions); scheme == lockfile.NPM || scheme == lockfile.JSR {
		wanted, _ := lockfile.ParseSpecifier(scheme, rest)
		return wanted
	}
	return lockfile.NewSpecifier(lockfile.NPM, name, versions)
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
			if result.Origin = Missing; found.exports != nil || !how.require {
				break
			}
		}
	}
	return result
}

// enter finds a subpath of the package in root.
func (r *Resolver) enter(root, subpath string, how search) (target Target) {
	found := r.packageIn(root)
	switch {
	case found != nil && found.fault != nil:
		return Target{Origin: Unusable, Fault: found.fault}
	case found != nil && found.exports != nil:
		target = r.mapped(root, lookUp(found.exports, subpath, how.require), how)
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
	return r.path(root, relative, search{lenient: how.lenient})
}

func (r *Resolver) privateImport(dir, specifier string, how search) Target {
	around := r.packageAround(dir)
	if around == nil {
		return Target{Origin: Remote}
	}
	switch mapped := lookUp(around.imports, specifier, how.require); {
	case strings.HasPrefix(mapped, "./"):
		return r.mapped(around.dir, mapped, how)
	case mapped != "" && mapped[0] != '#':
		return r.unmapped(around.dir, mapped, how)
	}
	return Target{Origin: Remote}
}

// versioned finds the package of an npm: or jsr: specifier.
func (r *Resolver) versioned(dir string, wanted lockfile.Specifier, subpath string, how search) Target {
	target := Target{Origin: Remote}
	locked := r.locks().choose(wanted)
	if wanted.Registry == lockfile.NPM {
		target = r.installed(dir, wanted.Name, subpath, how)
	}
	if installed := target.entered; locked != nil && (installed == nil || installed.version != locked.Version) &&
		(target.Origin != Local || wanted.Allows(locked.Version) && installed != nil) {
		target = r.enter(locked.Dir, subpath, how)
	}
	target.Wanted, target.subpath = wanted, subpath
	if found := target.entered; found != nil && found.version != "" && !wanted.Allows(found.version) {
		holder := "the lockfile pins"
		if r.snapshot.Has(found.dir) {
			holder = "node_modules holds"
		}
		target.Problem = &Problem{"version-mismatch",
			fmt.Sprintf("the import asks for %s, but %s %s@%s", wanted, holder, cmp.Or(found.name, wanted.Name), found.version),
			"Run `triggerfish plugin lock` on the plugin, or change the import's version."}
	}
	return target
}

// IsInstalled reports whether a file or directory is below a node_modules.
func IsInstalled(name string) bool { return strings.Contains("/"+name+"/", "/node_modules/") }
