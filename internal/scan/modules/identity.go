package modules

import (
	"cmp"
	"strings"

	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
)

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
