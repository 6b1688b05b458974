// Package catalog is the format of a registry: its layout, its entries and their order.
package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plugin"
)

// The layout of a registry, relative to its base.
const (
	PluginsDir   = "plugins"
	Path         = "plugins/index/catalog.json"
	ModFile      = "mod.ts"
	MetadataFile = "metadata.json"

	SignatureSuffix = ".minisig"
	SignaturePath   = Path + SignatureSuffix
)

// The largest files that a registry may hold.
const (
	MaxCatalogSize   = 64 << 20
	MaxModSize       = 16 << 20
	MaxMetadataSize  = 1 << 20
	MaxSignatureSize = 1 << 20
)

// Entry describes one published version of a plugin.
type Entry struct {
	Name           string   `json:"name"`
	Version        string   `json:"version"`
	Description    string   `json:"description"`
	Author         string   `json:"author"`
	Classification string   `json:"classification"`
	Trust          string   `json:"trust"`
	Tags           []string `json:"tags"`
	// Checksum is the lower-case hex SHA-256 of mod.ts.
	Checksum string `json:"checksum"`
	// PublishedAt is an RFC 3339 time.
	PublishedAt       string   `json:"publishedAt"`
	DeclaredEndpoints []string `json:"declaredEndpoints"`
}

// ID is the entry's name@version.
func ID(e Entry) string { return e.Name + "@" + e.Version }

// Dir holds the entry's files. Check must have accepted the entry.
func Dir(e Entry) string { return path.Join(PluginsDir, e.Name, e.Version) }

// Check reports why the entry's name and version cannot be used as a path.
func Check(e Entry) error {
	_, err := plugin.ParseVersion(e.Version)
	return cmp.Or(plugin.CheckName(e.Name), err)
}

// Normalize fills in what a writer may leave out and a reader may not miss.
func Normalize(e Entry) Entry {
	e.Trust = cmp.Or(e.Trust, plugin.Sandboxed)
	e.Author = cmp.Or(e.Author, "unknown")
	e.Checksum = strings.ToLower(e.Checksum)
	e.Tags = append([]string{}, e.Tags...)
	e.DeclaredEndpoints = append([]string{}, e.DeclaredEndpoints...)
	return e
}

// Agrees reports each way in which a normalized entry misstates the manifest.
func Agrees(e Entry, m *plugin.Manifest) error {
	var differences []string
	differ := func(field string, listed, actual any) {
		differences = append(differences, fmt.Sprintf("%s is %q in the entry and %q in the manifest", field, listed, actual))
	}
	for _, field := range []struct{ name, listed, actual string }{
		{"name", e.Name, m.Name},
		{"version", e.Version, m.Version},
		{"classification", e.Classification, m.Classification},
		{"trust", e.Trust, m.Trust},
	} {
		if field.listed != field.actual {
			differ(field.name, field.listed, field.actual)
		}
	}
	if !slices.Equal(plugin.EndpointSet(e.DeclaredEndpoints), plugin.EndpointSet(m.DeclaredEndpoints)) {
		differ("declaredEndpoints", e.DeclaredEndpoints, m.DeclaredEndpoints)
	}
	if differences == nil {
		return nil
	}
	return errors.New(strings.Join(differences, "; "))
}

// CompareVersions orders versions by semver precedence. An invalid version is older than any valid version.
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
	for _, entry := range slices.Backward(versions) {
		if version, err := plugin.ParseVersion(entry.Version); err == nil && version.Prerelease() == "" {
			return entry
		}
	}
	return versions[len(versions)-1]
}
