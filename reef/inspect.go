package reef

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/machine"
	"github.com/triggerfish/triggerfish/internal/policy"
	"github.com/triggerfish/triggerfish/internal/reef/catalog"
	"github.com/triggerfish/triggerfish/internal/reef/installed"
	"github.com/triggerfish/triggerfish/internal/reef/registry"
)

// onDisk is what an installed plugin's files say of it, short of a scan.
type onDisk struct {
	dir    string
	absent bool
	// record is nil if there is none, or if recordErr says why it cannot be read.
	record    *installed.Record
	recordErr error
	// mismatch says that mod.ts is not what was recorded. It is empty if it is.
	mismatch string
	// localWork says what replacing the plugin would lose, as in "the plugin …". It is empty if nothing.
	localWork string
}

// inspect's error says nothing of the plugin.
func inspect(ctx context.Context, dir string) (onDisk, error) {
	return machine.Retry(ctx, func(bool) (onDisk, error) { return inspectOnce(dir) })
}

func inspectOnce(dir string) (onDisk, error) {
	state := onDisk{dir: dir}
	files, dirErr := os.ReadDir(dir)
	_, linkErr := os.Lstat(dir)
	state.absent = errors.Is(linkErr, fs.ErrNotExist) || dirErr == nil && len(files) == 0
	var modErr error
	if state.record, state.recordErr = installed.ReadRecord(dir); state.record != nil {
		var modTS []byte
		modTS, modErr = registry.ReadFile(dir, catalog.ModFile, catalog.MaxModSize)
		if modErr != nil || !state.record.Matches(modTS) {
			state.mismatch = "mod.ts no longer matches its recorded hash" + installed.ChecksumHint(modTS, state.record.ContentHash)
		}
	}
	for _, err := range []error{dirErr, linkErr, state.recordErr, modErr} {
		if err := machine.Classify(err); machine.Failed(err) {
			return state, fmt.Errorf("reading the plugin in %s: %w", dir, err)
		}
	}
	added := slices.IndexFunc(files, func(file fs.DirEntry) bool {
		// File managers leave the last two in any folder they show.
		return !slices.Contains([]string{catalog.ModFile, installed.RecordFile, ".DS_Store", "Thumbs.db"}, file.Name())
	})
	switch {
	case state.recordErr != nil:
		state.localWork = fmt.Sprintf("cannot be checked for local edits (%v)", state.recordErr)
	case !state.fromRegistry():
		state.localWork = "did not come from a registry"
	case state.mismatch != "":
		state.localWork = "was edited locally (" + state.mismatch + ")"
	case added >= 0:
		state.localWork = fmt.Sprintf("was edited locally (%s was added)", files[added].Name())
	}
	return state, nil
}

func (s onDisk) fromRegistry() bool {
	return s.record != nil && s.record.Source == installed.SourceReef
}

// scan gives a directory that holds no readable plugin a result whose one problem says why.
func (s onDisk) scan(ctx context.Context, scanner *analyzer.Scanner) (*analyzer.Result, error) {
	result, err := scanner.Scan(ctx, s.dir)
	if err != nil && !machine.Failed(err) && !policy.Failed(err) && ctx.Err() == nil {
		return &analyzer.Result{Path: s.dir, OK: true, Problems: []analyzer.Remark{{Message: err.Error()}}}, nil
	}
	return result, err
}

// version is the recorded one, else the manifest's.
func (s onDisk) version(scan *analyzer.Result) string {
	switch {
	case s.record != nil && s.record.Version != "":
		return s.record.Version
	case scan.Manifest != nil:
		return scan.Manifest.Version
	}
	return ""
}

// holdStill keeps installs out until release is called, so that a plugin's files are read from one version.
func holdStill(ctx context.Context, dataDir string) (release func()) {
	if _, err := os.Stat(installed.Root(dataDir)); err != nil {
		return func() {}
	}
	store, err := installed.Lock(ctx, dataDir)
	if err != nil { // A read-only data directory can still be read.
		return func() {}
	}
	return func() { _ = store.Close() }
}
