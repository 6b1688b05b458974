package source

import (
	"iter"
	"path"
	"path/filepath"
	"strings"
)

// RootAdvice ends the help for a path that leaves the plugin.
const RootAdvice = "In a monorepo, name its directory with `--root`."

// within is the plugin's directory as seen from the root, below which files may be read. It is "." or empty if the two are one.
type within string

func leaves(name string) bool { return name == ".." || strings.HasPrefix(name, "../") }

func (w within) fromRoot(name string) string { return path.Join(string(w), name) }

// Join returns the one name of a path from dir, unless it leaves the root.
func (w within) Join(dir, relative string) (name string, inside bool) {
	name = path.Join(dir, relative)
	if !leaves(name) {
		return name, true
	}
	if leaves(w.fromRoot(name)) {
		return "", false
	}
	name, err := filepath.Rel(string(w), w.fromRoot(name)) // it may come back into the plugin
	return filepath.ToSlash(name), err == nil
}

// Upwards yields dir, and each directory above it as far as the root.
func (w within) Upwards(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for dir, inside := dir, true; inside && yield(dir); {
			dir, inside = w.Join(dir, "..")
		}
	}
}
