package modules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// Wanted is what a plugin asks of the registries, by name alone.
type Wanted struct {
	Workspace lockfile.Workspace
	// Choices are what other managers' lockfiles have for some of it, and Specifiers are the rest, for Deno to choose.
	Choices    []lockfile.Choice
	Specifiers []lockfile.Specifier
	// Modules are the jsr: modules that own code imports.
	Modules []string
	// Installed are the exact versions in node_modules that are in use, and that no lockfile pins.
	Installed []lockfile.Specifier
	Overrides lockfile.Overrides
	// Pinned is set if the lockfiles answer all that the plugin needs to run, as its manifests say.
	Pinned bool

	// needed is what the plugin needs to run.
	needed    []lockfile.Specifier
	workspace *workspace
}

// Wanted gathers what the plugin asks for from the imports so far and from its manifests. Its error says why that cannot be locked.
func (p *Program) Wanted() (*Wanted, error) {
	wanted := &Wanted{Overrides: p.overrides(), Pinned: true, workspace: p.workspace()}
	requests := p.declaredRequests(&wanted.Workspace)
	imported, fault := p.importedRequests(wanted)
	requests = append(requests, imported...)
	if len(requests) > 0 {
		fault = cmp.Or(fault, wanted.workspace.unread)
	}
	if fault != nil {
		return nil, withRemedy(fault)
	}
	slices.SortStableFunc(requests, compareRequests)
	others := sync.OnceValue(p.readOtherLocks)
	var unchosen error
	for _, asked := range slices.Compact(requests) {
		if wanted.IsMember(asked.Specifier) {
			continue
		}
		locked := p.locks().choose(asked.Specifier)
		if asked.needed {
			wanted.needed = append(wanted.needed, asked.Specifier)
			wanted.Pinned = wanted.Pinned && locked != nil && p.allows(asked.Specifier, locked.Version)
		}
		choices, err := p.choices(others(), asked)
		if asked.needed && len(choices) == 0 {
			err = cmp.Or(err, wanted.Overrides.CheckAsked(asked.Specifier))
		}
		if err != nil && asked.needed && isDenos(locked) {
			return nil, err
		}
		unchosen, wanted.Choices = cmp.Or(unchosen, err), append(wanted.Choices, choices...)
		if len(choices) == 0 && !asked.installed {
			wanted.Specifiers = append(wanted.Specifiers, asked.Specifier)
		} else if len(choices) == 0 {
			wanted.Installed = append(wanted.Installed, asked.Specifier)
		}
	}
	wanted.Pinned = wanted.Pinned && wanted.disagreement(p.locks()) == nil
	if !wanted.Pinned && unchosen != nil {
		return nil, unchosen
	}
	wanted.Specifiers, wanted.Installed = inOrder(wanted.Specifiers), inOrder(wanted.Installed)
	slices.Sort(wanted.Modules)
	return wanted, nil
}

func withRemedy(fault *source.Fault) error {
	return fmt.Errorf("%w. %s", fault, strings.TrimSuffix(fault.Remedy, "."))
}

func inOrder(specifiers []lockfile.Specifier) []lockfile.Specifier {
	slices.SortFunc(specifiers, func(a, b lockfile.Specifier) int { return strings.Compare(a.String(), b.String()) })
	return slices.Compact(specifiers)
}

// PackagesOf returns the packages that an import may lead into, each with the versions that it may have.
func (p *Program) PackagesOf(specifier string, target Target) []lockfile.Specifier {
	if target.Origin == Remote && target.Wanted.Name == "" {
		if name, _ := lockfile.SplitName(cmp.Or(target.Mapped, specifier)); lockfile.ValidName(name) {
			return []lockfile.Specifier{{Name: name, Range: lockfile.AnyVersion}}
		}
	}
	if target.Origin != Local {
		if target.Wanted.Name == "" {
			return nil
		}
		return []lockfile.Specifier{target.Wanted}
	}
	if module := p.byName[target.File.Name]; module != nil && module.Package != nil {
		return []lockfile.Specifier{{Name: module.Package.Name, Range: module.Package.Version}}
	}
	// Nothing vouches for an unverified copy, so it goes by its folder's name as well as its own.
	for root := range roots(target.File.Name) {
		folder := root[strings.LastIndex(root, "node_modules/")+len("node_modules/"):]
		copied := cmp.Or(p.packageJSONs[root], &packageJSON{})
		version := cmp.Or(copied.version, lockfile.AnyVersion)
		return []lockfile.Specifier{{Name: folder, Range: version}, {Name: cmp.Or(copied.name, folder), Range: version}}
	}
	return nil
}
