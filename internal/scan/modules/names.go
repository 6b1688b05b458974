package modules

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/program"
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
	if target := r.installed(dir, name, subpath, how); target.Origin != Remote || around == nil || source.IsInstalled(dir) {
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

// inPlaceOfBuiltin finds a declared dependency that has a built-in's name. Own code imports that where Deno manages the packages.
func (r *Resolver) inPlaceOfBuiltin(dir, specifier string, how search) Target {
	if mode := r.config().nodeModulesDir; (mode == "auto" || mode == "none") && !how.require && !source.IsInstalled(dir) {
		name, _ := lockfile.SplitName(specifier)
		if _, declared := r.memberAround(dir).dependency(name); declared {
			return r.bare(dir, specifier, how)
		}
	}
	return Target{Origin: Missing}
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
	if scheme, rest := plugin.CutScheme(versions); isRegistry(scheme) {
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
	var patterns []string
	for above := range r.snapshot.Upwards(".") {
		if found := r.packageIn(above); found != nil {
			var members []string
			_ = json.Unmarshal(found.fields["workspaces"], &members)
			for _, member := range members {
				patterns = append(patterns, path.Join(above, member))
			}
		}
	}
	for dir := range r.snapshot.Upwards(dir) {
		matchesDir := func(pattern string) bool {
			matches, _ := path.Match(pattern, dir)
			return matches
		}
		isMember := dir == "." || path.Base(dir) == ".." || slices.Contains(r.config().members, dir) || slices.ContainsFunc(patterns, matchesDir)
		if found := r.packageIn(dir); found != nil && isMember {
			return found
		}
	}
	return nil
}

// holding returns the directory on disk that has a version which an npm: specifier allows, or "". What a package.json
// declares comes first, under whatever alias.
func (r *Resolver) holding(dir string, wanted lockfile.Specifier) string {
	nearest := func(from, folder string) string {
		for above := range r.snapshot.Upwards(from) {
			if root := path.Join(above, folder); r.snapshot.Has(root) && r.packageIn(root).satisfies(wanted) {
				return root
			}
		}
		return ""
	}
	for above := range r.snapshot.Upwards(dir) {
		for _, alias := range r.packageIn(above).namesFor(wanted.Name) {
			if root := nearest(above, path.Join("node_modules", alias)); root != "" {
				return root
			}
		}
	}
	if !lockfile.ValidName(wanted.Name) {
		return ""
	}
	if root := nearest(dir, path.Join("node_modules", wanted.Name)); root != "" || !wanted.Valid() {
		return root
	}
	return nearest(dir, lockfile.DenoDir(wanted.Name, wanted.Range))
}

func (p *packageJSON) satisfies(wanted lockfile.Specifier) bool {
	return p != nil && p.name == wanted.Name && wanted.Allows(p.version)
}

// namesFor returns the names under which a package.json, which may be nil, depends on an npm package.
func (p *packageJSON) namesFor(name string) []string {
	if p == nil {
		return nil
	}
	if p.aliases == nil {
		p.aliases = map[string][]string{}
		for _, member := range append(members(p.fields["dependencies"]), members(p.fields["devDependencies"])...) {
			var versions string
			_ = json.Unmarshal(member.value, &versions)
			if wanted := asSpecifier(member.key, versions); wanted.Registry == lockfile.NPM && lockfile.ValidName(member.key) {
				p.aliases[wanted.Name] = append(p.aliases[wanted.Name], member.key)
			}
		}
	}
	return p.aliases[name]
}

// versioned finds the package of an npm: or jsr: specifier.
func (r *Resolver) versioned(dir string, wanted lockfile.Specifier, subpath string, how search) Target {
	target := Target{Origin: Remote}
	locked := r.locks().choose(wanted)
	if wanted.Registry == lockfile.NPM {
		if root := r.holding(dir, wanted); root == "" {
			target = r.installed(dir, wanted.Name, subpath, how)
		} else {
			target = r.enter(root, subpath, how)
			if r.takesWhatIsInstalled() {
				locked = nil
			}
		}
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
		target.Problem = &plugin.Diagnostic{ID: "version-mismatch",
			Message: fmt.Sprintf("the import asks for %s, but %s %s@%s", wanted, holder, cmp.Or(found.name, wanted.Name), found.version),
			Help:    "Run `" + program.Name() + " plugin lock` on the plugin, or change the import's version."}
	}
	return target
}

// takesWhatIsInstalled reports whether Deno would leave node_modules to another manager, and so ignore its own lockfile.
func (r *Resolver) takesWhatIsInstalled() bool {
	mode := r.config().nodeModulesDir
	return mode == "manual" || mode == "" && r.packageAround(".") != nil
}
