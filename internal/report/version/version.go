// Package version says which build this is.
package version

import "runtime/debug"

// String returns the module's version as the go command recorded it: a tag, a
// pseudo-version, or "devel" for a build that knows nothing of its repository.
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
