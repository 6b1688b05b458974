package lockfile

import (
	"encoding/base64"
	"encoding/hex"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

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

// ValidRelease reports whether a name and a version could be those of one package in a registry.
func ValidRelease(name, version string) bool {
	_, err := semver.StrictNewVersion(version)
	return err == nil && ValidName(name)
}

func (p Pin) valid() bool {
	algorithm, _ := p.Digest()
	return ValidRelease(p.Name, p.Version) && !archiveName().MatchString(p.Version) && algorithm != ""
}

// Digest returns the strongest digest in Integrity. For JSR, it is that of the version's list of files.
func (p Pin) Digest() (algorithm string, sum []byte) {
	if p.Registry == JSR {
		if sum, err := hex.DecodeString(p.Integrity); err == nil && len(sum) == digestLength["sha256"] {
			return "sha256", sum
		}
		return "", nil
	}
	// Deno writes this for a package of which the registry has only a shasum.
	if sum, err := hex.DecodeString(p.Integrity); err == nil && len(sum) == digestLength["sha1"] {
		return "sha1", sum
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
