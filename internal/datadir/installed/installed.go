// Package installed is the layout of the plugins in a data directory.
package installed

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Root is the directory that holds the installed plugins.
func Root(dataDir string) string { return filepath.Join(dataDir, "plugins") }

// Dir is where the named plugin is installed. The caller has validated the name.
func Dir(dataDir, name string) string { return filepath.Join(Root(dataDir), name) }

// Holds reports whether dir is the place of an installed plugin, however it is spelled.
func Holds(dataDir, dir string) bool {
	absolute, err := filepath.Abs(dir)
	parent, parentErr := os.Stat(filepath.Dir(absolute))
	root, rootErr := os.Stat(Root(dataDir))
	return errors.Join(err, parentErr, rootErr) == nil && os.SameFile(parent, root)
}

// Names lists the directories and links in Root, sorted, whether or not they
// hold a valid plugin. Hidden ones, such as .git, are left out.
func Names(dataDir string) ([]string, error) {
	entries, err := os.ReadDir(Root(dataDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		if !entry.Type().IsRegular() && !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	return names, nil
}
