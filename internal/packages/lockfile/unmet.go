package lockfile

import (
	"fmt"
	"slices"
	"strings"
)

func (o Override) unmet(what string) error {
	switch {
	case strings.HasPrefix(o.With, "patch:"):
		return fmt.Errorf("in %q, %s %s", o.Field, what, patched)
	case !o.isFromRegistry():
		return fmt.Errorf("%q replaces %s with what %s", o.Field, what, unregistered)
	}
	return fmt.Errorf("%q asks for %s in place of %s", o.Field, o.replacement(), what)
}

// CheckAsked returns an error if the registry is the wrong place to ask for a package.
func (all Overrides) CheckAsked(wanted Specifier) error {
	for _, o := range all {
		if len(o.Below) == 0 && o.Of == (Specifier{wanted.Registry, wanted.Name, AnyVersion}) && !o.isFromRegistry() {
			return o.unmet(wanted.Name)
		}
	}
	return nil
}

// Unmet is a package that an override replaces, and the error that says so.
type Unmet struct {
	Version Specifier
	Err     error
}

// UnmetBy returns what is not as the overrides say, of a direct dependency and all that it needs. Deno does not apply them
// to a package that its lockfile already has.
func (all Overrides) UnmetBy(direct *Package) (unmet []Unmet) {
	type need struct {
		of   *Package
		name string
	}
	deepest, met := map[need]Override{}, map[need]bool{}
	var needs []need
	reached, parents := Reach(&Package{Needs: map[string]*Package{direct.Name: direct}}), map[string][]*Package{}
	for _, parent := range reached {
		for name := range parent.Needs {
			parents[name] = append(parents[name], parent)
		}
	}
	for _, o := range all {
		scope := parents[o.Of.Name]
		if len(scope) > 0 && len(o.Below) > 0 {
			scope = slices.Clone(reached)
			for _, step := range o.Below {
				scope = Reach(slices.DeleteFunc(scope, func(p *Package) bool { return !step.selects(p.Name, p.Version) })...)
			}
		}
		for _, parent := range scope {
			locked, at := parent.Needs[o.Of.Name], need{parent, o.Of.Name}
			if locked == nil {
				continue
			}
			meets := o.isFromRegistry() && o.replacement().selects(locked.Name, locked.Version)
			earlier, known := deepest[at]
			switch {
			case !meets && !o.Of.Allows(locked.Version):
			case !o.isFromRegistry():
				unmet = append(unmet, Unmet{locked.exact(), o.unmet(locked.String())})
			case !known || len(o.Below) > len(earlier.Below):
				deepest[at], met[at], needs = o, meets, append(needs, at)
			case len(o.Below) == len(earlier.Below):
				met[at] = met[at] || meets
			}
		}
	}
	for _, at := range needs {
		if locked := at.of.Needs[at.name]; !met[at] {
			unmet = append(unmet, Unmet{locked.exact(), deepest[at].unmet(locked.String())})
		}
	}
	return unmet
}
