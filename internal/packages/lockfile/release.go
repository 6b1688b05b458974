package lockfile

import "github.com/Masterminds/semver/v3"

// ValidRelease reports whether a name and a version could be those of one package in a registry.
func ValidRelease(name, version string) bool {
	_, err := semver.StrictNewVersion(version)
	return err == nil && ValidName(name)
}
