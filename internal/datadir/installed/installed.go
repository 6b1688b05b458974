// Package installed is the layout of the plugins in a data directory, and of their records.
package installed

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/triggerfish/triggerfish/internal/datadir/atomicfile"
	"github.com/triggerfish/triggerfish/internal/datadir/jsonfile"
	"github.com/triggerfish/triggerfish/internal/plugin"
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

// RecordFile holds a plugin's Record, beside its mod.ts.
const RecordFile = ".plugin-hash.json"

// The Source of a plugin that came from a registry, and of any other.
const (
	SourceReef  = "reef"
	SourceLocal = "local"
)

// Record says what was installed, so that a later change can be noticed.
type Record struct {
	PluginName  string `json:"pluginName"`
	ContentHash string `json:"contentHash"`
	RecordedAt  string `json:"recordedAt"`
	Source      string `json:"source"`
	Version     string `json:"version"`
	// Registry is where the plugin came from. Other clients leave it out.
	Registry string `json:"registry,omitempty"`
	// Directory is the absolute path that a local plugin was installed from.
	Directory string `json:"directory,omitempty"`
	// Key is the public key that its catalog was checked with, if one was.
	Key string `json:"key,omitempty"`
	// Pinned keeps updates away.
	Pinned bool `json:"pinned,omitempty"`
}

// ReadRecord returns the plugin's record, or nil if it has none.
func ReadRecord(pluginDir string) (*Record, error) {
	path := filepath.Join(pluginDir, RecordFile)
	var record Record
	if err := jsonfile.Read(path, &record); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if record.ContentHash == "" {
		return nil, fmt.Errorf("%s has no contentHash", path)
	}
	return &record, nil
}

func (r *Record) write(pluginDir string) error {
	text, err := jsonfile.Encode(r)
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(pluginDir, RecordFile), text)
}

// Matches reports whether modTS is the content that was recorded.
func (r *Record) Matches(modTS []byte) bool { return plugin.HasChecksum(modTS, r.ContentHash) }
