// Package lockfile reads what npm's and Deno's lockfiles pin. It keeps names, versions and digests, and no address.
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

// Names are the lockfiles that are read, the first of which wins.
var Names = []string{DenoFile, "npm-shrinkwrap.json", "package-lock.json"}

// Package is one copy of an archive in a lockfile's tree.
type Package struct {
	Pin
	// Dir is where it would be installed, relative to the lockfile.
	Dir string
	// Needs are its dependencies by the names that it imports, but for those that suit one platform only.
	Needs map[string]*Package

	forOnePlatform bool
}

// Closure returns the package and all that it needs, itself first.
func (p *Package) Closure() []Pin {
	seen := map[*Package]bool{p: true}
	var pins []Pin
	for pending := []*Package{p}; len(pending) > 0; pending = pending[1:] {
		pins = append(pins, pending[0].Pin)
		for _, name := range slices.Sorted(maps.Keys(pending[0].Needs)) {
			if needed := pending[0].Needs[name]; !seen[needed] {
				seen[needed], pending = true, append(pending, needed)
			}
		}
	}
	return pins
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
