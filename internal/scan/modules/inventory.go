package modules

import (
	"maps"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
)

// Held is a package that a plugin has: pinned, installed or inlined.
type Held struct {
	// Specifier's Range is an exact version.
	lockfile.Specifier
	// Reached is unset if it is only pinned, and no file of it is loaded.
	Reached bool
}

// Inventory returns each once, by name. Of a lockfile above the plugin, it has only what the loaded packages need.
func (p *Program) Inventory() (list []Held) {
	if p == nil {
		return nil
	}
	reached := map[lockfile.Specifier]bool{}
	add := func(registry, name, version string, isReached bool) {
		if exact := (lockfile.Specifier{Registry: registry, Name: name, Range: version}); lockfile.ValidRelease(name, version) {
			reached[exact] = reached[exact] || isReached
		}
	}
	loaded := map[*Package]bool{nil: true}
	for _, module := range p.byName {
		if owner := module.Package; !loaded[owner] {
			loaded[owner] = true
			for i, pin := range owner.locked.Closure() {
				add(pin.Registry, pin.Name, pin.Version, i == 0)
			}
		}
	}
	for _, found := range p.credits { // these include copies that nothing pins
		add(found.exact.Registry, found.exact.Name, found.exact.Range, true)
	}
	for dir, locked := range p.locks().Dirs {
		if !strings.HasPrefix(dir, "../") {
			add(locked.Registry, locked.Name, locked.Version, false)
		}
	}
	for _, inlined := range p.Inlined() {
		reached[inlined.Specifier] = true
	}
	for _, exact := range inOrder(slices.Collect(maps.Keys(reached))) {
		list = append(list, Held{exact, reached[exact]})
	}
	return list
}
