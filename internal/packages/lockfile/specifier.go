package lockfile

import (
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

// Specifier asks a registry for a package, as in npm:zod@^4.1.
type Specifier struct {
	Registry, Name string
	// Range is a range of versions or a tag, in the form that Deno writes to its lockfile.
	Range string
}

// AnyVersion is the Range of a specifier that has none.
const AnyVersion = "*"

// SplitName returns a bare specifier's package and its subpath, which is "." or starts with "./".
func SplitName(specifier string) (name, subpath string) {
	elements := 1
	if strings.HasPrefix(specifier, "@") {
		elements = 2
	}
	parts := strings.SplitN(specifier, "/", elements+1)
	name = strings.Join(parts[:min(elements, len(parts))], "/")
	return name, "." + specifier[len(name):]
}

// ParseSpecifier reads what follows "npm:" or "jsr:".
func ParseSpecifier(registry, text string) (specifier Specifier, subpath string) {
	name, subpath := SplitName(strings.TrimPrefix(text, "/"))
	name, versions := splitVersion(name)
	return NewSpecifier(registry, name, versions), subpath
}

// NewSpecifier shortens the range as Deno does, which writes ^4.0.0 as 4 and ~4.1.0 as 4.1.
func NewSpecifier(registry, name, versions string) Specifier {
	return Specifier{registry, name, normalRange(versions)}
}

func splitVersion(text string) (name, version string) {
	if at := strings.IndexByte(text[min(1, len(text)):], '@'); at >= 0 {
		return text[:at+1], text[at+2:]
	}
	return text, ""
}

func (s Specifier) String() string {
	return strings.TrimSuffix(s.Registry+":"+s.Name+"@"+s.Range, "@"+AnyVersion)
}

// Allows reports whether version is in the range. A tag, such as latest, may stand for any.
func (s Specifier) Allows(version string) bool {
	constraint, err := semver.NewConstraint(s.Range)
	if err != nil || s.Range == AnyVersion {
		return true
	}
	parsed, err := semver.NewVersion(version)
	return err == nil && constraint.Check(parsed)
}

const maxRangeLength = 256

var validRange = plaintext.Pattern(`^[\w.+*^~<>=| -]+$`)

// Valid reports whether s names a registry's package, and no path or address.
func (s Specifier) Valid() bool {
	return ValidName(s.Name) && len(s.Range) <= maxRangeLength && validRange().MatchString(s.Range)
}

// Dependency reads a dependency of a package.json, which may be an alias.
func Dependency(name, versions string) Specifier {
	registry, rest, _ := strings.Cut(versions, ":")
	if registry == NPM || registry == JSR {
		wanted, _ := ParseSpecifier(registry, rest)
		return wanted
	}
	return NewSpecifier(NPM, name, versions)
}

// key is how a deno.lock writes the specifier.
func (s Specifier) key() string { return s.Registry + ":" + s.Name + "@" + s.Range }
