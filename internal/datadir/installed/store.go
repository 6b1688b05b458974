package installed

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/triggerfish/triggerfish/internal/datadir"
	"github.com/triggerfish/triggerfish/internal/datadir/atomicfile"
)

// Store is the sole right to change the installed plugins. A plugin's
// directory is built aside and moved in whole, so that a reader, or whoever
// comes after a crash, finds the old version or the new one.
type Store struct {
	dataDir string
	lock    *flock.Flock
	// exchange swaps two paths in one step, or returns errors.ErrUnsupported.
	exchange func(a, b string) error
}

// Lock waits for other holders, then tidies up after any that was killed. Close the Store.
func Lock(ctx context.Context, dataDir string) (*Store, error) {
	lock, err := datadir.Lock(ctx, dataDir, ".plugins.lock")
	if err != nil {
		return nil, fmt.Errorf("locking the installed plugins: %w", err)
	}
	store := &Store{dataDir: dataDir, lock: lock, exchange: exchange}
	if err := store.tidy(); err != nil {
		return nil, errors.Join(err, store.Close())
	}
	return store, nil
}

// Close releases the lock.
func (s *Store) Close() error { return s.lock.Close() }

// Put installs modTS as the whole of the plugin that record names.
func (s *Store) Put(record Record, modTS []byte) error { return s.run(s.putSteps(record, modTS)...) }

// Amend replaces the record of the plugin that is installed under a name. It is staged, since
// a temporary file left in the plugin's directory would count as local work.
func (s *Store) Amend(name string, record Record) error {
	return s.run(
		func() error { return record.write(s.staging("new")) },
		func() error {
			return os.Rename(s.staging("new", RecordFile), filepath.Join(Dir(s.dataDir, name), RecordFile))
		},
	)
}

// Remove uninstalls one of Names. Of a link, only the link is removed.
func (s *Store) Remove(name string) error {
	return s.run(
		func() error { return os.MkdirAll(s.staging(), 0o777) },
		func() error { return os.Rename(Dir(s.dataDir, name), s.staging("discarded")) },
	)
}

// step is one change to the disk, after which the process may be killed.
type step func() error

func (s *Store) run(steps ...step) error {
	for _, do := range steps {
		if err := do(); err != nil {
			return errors.Join(err, s.tidy())
		}
	}
	return s.tidy()
}

func (s *Store) putSteps(record Record, modTS []byte) []step {
	target, staged, aside := Dir(s.dataDir, record.PluginName), s.staging("new"), s.staging("aside")
	exchanged := false
	return []step{
		func() error { return os.MkdirAll(aside, 0o777) },
		func() error { return record.write(staged) },
		func() error { return atomicfile.Write(filepath.Join(staged, "mod.ts"), modTS) },
		func() error {
			if !exists(target) {
				return nil
			}
			err := s.exchange(staged, target)
			if errors.Is(err, errors.ErrUnsupported) {
				// The plugin is now absent until the next step, or until tidy puts it back.
				return os.Rename(target, filepath.Join(aside, record.PluginName))
			}
			exchanged = err == nil
			return err
		},
		func() error {
			if exchanged {
				return nil
			}
			return os.Rename(staged, target)
		},
		// Once deletion has begun, the old version must not be put back.
		func() error { return os.Rename(aside, s.staging("discarded")) },
	}
}

// tidy puts back a plugin that was set aside and never replaced, and deletes the rest of the staging area.
func (s *Store) tidy() error {
	aside, err := os.ReadDir(s.staging("aside"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, plugin := range aside {
		if target := Dir(s.dataDir, plugin.Name()); !exists(target) {
			if err := os.Rename(s.staging("aside", plugin.Name()), target); err != nil {
				return err
			}
		}
	}
	return os.RemoveAll(s.staging())
}

// staging is inside Root, to be on its file system, and holds plugins a level deeper than a loader looks.
func (s *Store) staging(elements ...string) string {
	return filepath.Join(Root(s.dataDir), ".staging", filepath.Join(elements...))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
