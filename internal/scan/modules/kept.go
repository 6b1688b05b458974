package modules

import (
	"fmt"
	"maps"
	"slices"

	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
)

// entered returns the package that an import asks for by name, or nil.
func (p *Program) entered(target Target) *Package {
	if target.Origin != Local || target.entered == nil || p.byName[target.File.Name] == nil {
		return nil
	}
	for root := range roots(target.File.Name) {
		if root == target.entered.dir {
			return p.byName[target.File.Name].Package
		}
		break // further out, it is a dependency that the archive bundles
	}
	return nil
}

// exactSpecifier returns the npm: or jsr: specifier that can only mean target, or "".
func (p *Program) exactSpecifier(target Target) string {
	if entered := p.entered(target); entered != nil {
		return entered.Registry + ":" + entered.String() + target.subpath[1:]
	}
	return ""
}

// lockComment pins what some imports of packages lead to.
func (p *Program) lockComment(kept []Target) (string, error) {
	lock, needs := lockfile.NewDeno(), map[lockfile.Pin]map[string]lockfile.Pin{}
	// A dependency that this scan did not reach is pinned too, since a later scanner may.
	var include func(*lockfile.Package)
	include = func(locked *lockfile.Package) {
		if needs[locked.Pin] == nil {
			needs[locked.Pin] = map[string]lockfile.Pin{}
			for _, name := range slices.Sorted(maps.Keys(locked.Needs)) {
				needs[locked.Pin][name] = locked.Needs[name].Pin
				include(locked.Needs[name])
			}
		}
	}
	var pending []string
	for _, target := range kept {
		entered := p.entered(target)
		lock.Specifiers[entered.Registry+":"+entered.String()], pending = entered.Version, append(pending, target.File.Name)
	}
	reached := map[string]bool{}
	for ; len(pending) > 0; pending = pending[1:] {
		if name := pending[0]; !reached[name] && p.byName[name] != nil {
			reached[name] = true
			for _, target := range p.answers[name] {
				if target.Origin == Local {
					pending = append(pending, target.File.Name)
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(reached)) {
		owner := p.byName[name].Package
		if owner == nil {
			return "", fmt.Errorf("a package loads %s, which is in no pinned archive, so clients could not fetch it", name)
		}
		include(owner.locked)
		for asked, target := range p.answers[name] {
			if needed := p.entered(target); needed != nil && target.Wanted.Name != "" {
				lock.Specifiers[target.Wanted.String()] = needed.Version
			} else if as, _ := lockfile.SplitName(asked.specifier); needed != nil && needed != owner && lockfile.ValidName(as) {
				needs[owner.Pin][as] = needed.Pin
			}
		}
	}
	for pin, needed := range needs {
		lock.Add(pin, needed)
	}
	return lock.Comment(), nil
}
