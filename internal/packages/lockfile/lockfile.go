// Package lockfile reads what npm's and Deno's lockfiles pin. It keeps names, versions and digests, and no address.
package lockfile

import (
	"encoding/base64"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

// The registries, by the scheme that imports from each.
const (
	NPM = "npm"
	JSR = "jsr"
)

// Names are the lockfiles that are read, the first of which wins.
var Names = []string{DenoFile, "npm-shrinkwrap.json", "package-lock.json"}

// Pin names one archive.
type Pin struct {
	Registry, Name, Version string
	// Integrity is the digest as the lockfile writes it.
	Integrity string
}

// String is the package's name and version.
func (p Pin) String() string { return p.Name + "@" + p.Version }

// A name is given to npm as an argument, so it must not pass for a flag, a path or an address.
var (
	validName    = plaintext.Pattern(`^(@[A-Za-z0-9_~-][\w.~-]*/[\w~-]|[A-Za-z0-9_])[\w.~-]*$`)
	archiveName  = plaintext.Pattern(`(?i)\.(tgz|tar|tar\.gz)$`)
	digestLength = map[string]int{"sha512": 64, "sha384": 48, "sha256": 32, "sha1": 20}
)

const maxNameLength = 214

// ValidName reports whether a registry could hold a package of that name.
func ValidName(name string) bool { return len(name) <= maxNameLength && validName().MatchString(name) }

func (p Pin) valid() bool {
	_, err := semver.StrictNewVersion(p.Version)
	algorithm, _ := p.Digest()
	return err == nil && !archiveName().MatchString(p.Version) && ValidName(p.Name) && algorithm != ""
}

// Digest returns the strongest digest in Integrity. For JSR, it is that of the version's list of files.
func (p Pin) Digest() (algorithm string, sum []byte) {
	if p.Registry == JSR {
		if sum, err := hex.DecodeString(p.Integrity); err == nil && len(sum) == digestLength["sha256"] {
			return "sha256", sum
		}
		return "", nil
	}
	for entry := range strings.FieldsSeq(p.Integrity) {
		name, encoded, _ := strings.Cut(entry, "-")
		if decoded, err := base64.StdEncoding.DecodeString(encoded); err == nil && len(decoded) == digestLength[name] && len(decoded) > len(sum) {
			algorithm, sum = name, decoded
		}
	}
	return algorithm, sum
}

// SRI is the strongest digest of an npm package, in the one form that Deno reads.
func (p Pin) SRI() string {
	algorithm, sum := p.Digest()
	return algorithm + "-" + base64.StdEncoding.EncodeToString(sum)
}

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
