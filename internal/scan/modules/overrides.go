package modules

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
)

// readOverrides returns those of the outermost project that the plugin belongs to, which is where every manager reads them.
func (r *Resolver) readOverrides() (all lockfile.Overrides) {
	home := cmp.Or(r.packageAround("."), &packageJSON{dir: "."}).dir
	for _, p := range slices.Backward(r.workspace().projects) {
		own := p.reader.packageIn(p.dir)
		if own == nil && p.pnpm.Packages == nil || p.reader == r && !p.owns(home) {
			continue
		}
		own = cmp.Or(own, &packageJSON{})
		var pnpm pnpmSettings
		_ = json.Unmarshal(own.fields["pnpm"], &pnpm)
		all = slices.Concat(
			lockfile.FlatOverrides("resolutions", own.table("resolutions")), lockfile.NestedOverrides("overrides", own.fields["overrides"]),
			lockfile.FlatOverrides("pnpm.overrides", pnpm.Overrides), lockfile.FlatOverrides("overrides", p.pnpm.Overrides))
		for _, patches := range []map[string]string{own.table("patchedDependencies"), pnpm.PatchedDependencies, p.pnpm.PatchedDependencies} {
			all = append(all, lockfile.Patches("patchedDependencies", patches)...)
		}
		for i, override := range all {
			if len(override.With) > 1 && override.With[0] == '$' {
				if versions, declared := own.declares(override.With[1:]); declared {
					all[i].With = versions
				}
			}
			all[i].With, _ = r.inCatalog(override.Of.Name, all[i].With)
		}
		break
	}
	return all
}

// catalogs are the ranges that a workspace's manifests refer to as "catalog:" and "catalog:NAME".
type catalogs struct {
	Catalog  map[string]string
	Catalogs map[string]map[string]string
}

func (c *catalogs) read(manifest map[string]json.RawMessage) {
	_ = json.Unmarshal(manifest["catalog"], &c.Catalog)
	_ = json.Unmarshal(manifest["catalogs"], &c.Catalogs)
}

func (c *catalogs) lookUp(catalog, name string) string {
	if catalog == "" || catalog == "default" {
		return cmp.Or(c.Catalog[name], c.Catalogs["default"][name])
	}
	return c.Catalogs[catalog][name]
}

// inCatalog returns what a dependency's versions stand for, and whether Deno knows that too.
func (r *Resolver) inCatalog(name, versions string) (meant string, knownToDeno bool) {
	catalog, refers := strings.CutPrefix(versions, "catalog:")
	if !refers {
		return versions, true
	}
	for _, p := range r.workspace().projects {
		if meant := p.catalogs.lookUp(catalog, name); meant != "" {
			return meant, true
		} else if meant := p.pnpm.lookUp(catalog, name); meant != "" {
			return meant, false
		}
	}
	return versions, false
}

// asked reads a dependency of a package.json.
func (r *Resolver) asked(name, versions string) lockfile.Specifier {
	versions, _ = r.inCatalog(name, versions)
	return lockfile.Dependency(name, versions)
}
