package installed

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/triggerfish/triggerfish/internal/datadir/atomicfile"
	"github.com/triggerfish/triggerfish/internal/datadir/jsonfile"
	"github.com/triggerfish/triggerfish/internal/plugin"
)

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
