package catalog

import (
	"cmp"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plugin"
)

// CompareVersions orders versions by semver precedence. An invalid one is older than any valid one.
func CompareVersions(a, b string) int {
	left, leftErr := plugin.ParseVersion(a)
	right, rightErr := plugin.ParseVersion(b)
	switch {
	case leftErr != nil && rightErr != nil:
		return 0
	case leftErr != nil:
		return -1
	case rightErr != nil:
		return 1
	}
	return left.Compare(right)
}

// Compare orders entries by name, then from old to new. Build metadata only breaks ties.
func Compare(a, b Entry) int {
	if a.Name != b.Name {
		return strings.Compare(a.Name, b.Name)
	}
	return cmp.Or(CompareVersions(a.Version, b.Version), strings.Compare(a.Version, b.Version))
}

// Latest picks among one plugin's valid versions, sorted by Compare: the newest release, else the newest pre-release.
func Latest(versions []Entry) Entry {
	for i := len(versions) - 1; i >= 0; i-- {
		if version, err := plugin.ParseVersion(versions[i].Version); err == nil && version.Prerelease() == "" {
			return versions[i]
		}
	}
	return versions[len(versions)-1]
}
