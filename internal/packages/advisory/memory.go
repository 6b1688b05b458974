package advisory

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/triggerfish/triggerfish/internal/datadir"
	"github.com/triggerfish/triggerfish/internal/datadir/atomicfile"
	"github.com/triggerfish/triggerfish/internal/datadir/jsonfile"
	"github.com/triggerfish/triggerfish/internal/machine"
	"github.com/triggerfish/triggerfish/internal/plugin"
)

// Memory is a store of packages, seen as the place that keeps the advisories of malware. Without it, the loader would run what an audit
// has condemned, since a scan asks no registry. Each release has a file of its own, so that writers need no lock.
type Memory string

func (m Memory) dir() string { return filepath.Join(string(m), "malware") }

func (m Memory) path(release Release) string {
	return filepath.Join(m.dir(), plugin.Checksum([]byte(release.String()))+".json")
}

// Malware returns what is remembered. A damaged file says nothing, and the next audit writes it again.
func (m Memory) Malware() (map[Release]Advisory, error) {
	known := map[Release]Advisory{}
	if m == "" {
		return known, nil
	}
	entries, err := os.ReadDir(m.dir())
	if err := machine.Classify(err); machine.Failed(err) {
		return nil, err
	}
	for _, entry := range entries {
		var advisory Advisory
		path := filepath.Join(m.dir(), entry.Name())
		if err := machine.Classify(jsonfile.Read(path, &advisory)); machine.Failed(err) {
			return nil, err
		} else if err == nil && path == m.path(advisory.Release) {
			known[advisory.Release] = advisory
		}
	}
	return known, nil
}

// Update takes a registry's whole answer about some releases. It forgets an advisory that has been withdrawn or narrowed.
func (m Memory) Update(asked []Release, found []Advisory) error {
	known, err := m.Malware()
	if err != nil || m == "" {
		return err
	}
	for _, release := range asked {
		at := slices.IndexFunc(found, func(a Advisory) bool { return a.Malware && a.Release == release })
		switch before, isKnown := known[release]; {
		case at >= 0 && found[at] != before:
			err = m.keep(found[at])
		case at < 0 && isKnown:
			if err = os.Remove(m.path(release)); errors.Is(err, fs.ErrNotExist) {
				err = nil
			}
		}
		if err != nil {
			return machine.Failure(err)
		}
	}
	return nil
}

func (m Memory) keep(advisory Advisory) error {
	// This may be the first use of the data directory, which is two levels above the store.
	if err := datadir.Make(filepath.Dir(filepath.Dir(string(m)))); err != nil {
		return err
	}
	text, _ := jsonfile.Encode(advisory) // strings always encode
	return atomicfile.Write(m.path(advisory.Release), text)
}
