// Package lockfile reads what package managers' lockfiles pin, and writes Deno's. What it hands on has names, versions and
// digests, and no address.
package lockfile

import (
	"maps"
	"slices"
)

// The registries, by the scheme that imports from each.
const (
	NPM = "npm"
	JSR = "jsr"
)

// The names of npm's lockfiles.
const (
	Shrinkwrap  = "npm-shrinkwrap.json"
	PackageLock = "package-lock.json"
)

// Package is one copy of an archive in a lockfile's tree.
type Package struct {
	Pin
	// Dir is where it would be installed, relative to the lockfile.
	Dir string
	// Needs are its dependencies by the names that it imports, but for those that suit one platform only.
	Needs map[string]*Package
	// Unlike, if set, says why the registry's archive may not be what its manager installs.
	Unlike string

	forOnePlatform bool
}

// Closure returns the package and all that it needs, itself first.
func (p *Package) Closure() (pins []Pin) {
	for _, reached := range Reach(p) {
		pins = append(pins, reached.Pin)
	}
	return pins
}

// Reach returns some packages and all that they need, each once.
func Reach(from ...*Package) (all []*Package) {
	seen := map[*Package]bool{nil: true}
	for pending := slices.Clone(from); len(pending) > 0; pending = pending[1:] {
		if next := pending[0]; !seen[next] {
			seen[next], all = true, append(all, next)
			for _, name := range slices.Sorted(maps.Keys(next.Needs)) {
				pending = append(pending, next.Needs[name])
			}
		}
	}
	return all
}

func (p *Package) need(name string, other *Package) {
	if p.Needs == nil {
		p.Needs = map[string]*Package{}
	}
	if other != nil && !other.forOnePlatform && ValidName(name) {
		p.Needs[name] = other
	}
}

// Lock is what one lockfile pins.
type Lock struct {
	// Dirs says which package each directory of an installed tree would hold, or link to.
	Dirs map[string]*Package
	// Specifiers says which package each of Deno's npm: and jsr: specifiers stands for.
	Specifiers map[Specifier]*Package
	// Development holds the directories of development dependencies, which are never package code.
	Development map[string]bool
}

func newLock() *Lock {
	return &Lock{Dirs: map[string]*Package{}, Specifiers: map[Specifier]*Package{}, Development: map[string]bool{}}
}
