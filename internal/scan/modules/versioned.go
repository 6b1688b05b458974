package modules

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"

	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/program"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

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
			if wanted := lockfile.Dependency(member.key, versions); wanted.Registry == lockfile.NPM && lockfile.ValidName(member.key) {
				p.aliases[wanted.Name] = append(p.aliases[wanted.Name], member.key)
			}
		}
	}
	return p.aliases[name]
}

// versioned finds the package of an npm: or jsr: specifier.
func (r *Resolver) versioned(dir string, wanted lockfile.Specifier, subpath string, how search) Target {
	if !source.IsInstalled(dir) {
		if found := r.localPackage(wanted); found != nil && (found.mismatch() == nil || !r.yields(found, dir, wanted.Name, how)) {
			return r.enterLocal(found, subpath, how)
		}
		// A path that a package.json gives for the name stands for the package too.
		if found := r.localNamed(dir, wanted.Name); wanted.Registry == lockfile.NPM && found != nil && found.isPath &&
			!r.yields(found, dir, wanted.Name, how) {
			return r.enterLocal(found, subpath, how)
		}
	}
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
	if found := target.entered; found != nil && found.version != "" && !r.allows(wanted, found.version) {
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
