package fetch

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/triggerfish/triggerfish/internal/machine"
	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
	"github.com/triggerfish/triggerfish/internal/packages/store"
)

// denoArchive is the part of an entry in deno.lock that a download needs.
type denoArchive struct {
	Integrity string `json:"integrity"`
	Tarball   string `json:"tarball,omitempty"`
}

// withDeno is withNPM for a machine without npm. Deno keeps no archive, so it is given a lockfile
// to check the digests by, and the files that it unpacks are stored.
func (s scratch) withDeno(ctx context.Context, to store.Store, pins []lockfile.Pin) (outcomes map[lockfile.Pin]error, err error) {
	// A lockfile has room for one digest of a version.
	asked, imports, versions := map[string]lockfile.Pin{}, map[string]string{}, map[string]string{}
	for _, pin := range pins {
		if specifier := lockfile.NPM + ":" + pin.String(); versions[specifier] == "" {
			imports[fmt.Sprint("p", len(asked))], versions[specifier], asked[pin.String()] = specifier, pin.Version, pin
		}
	}
	if err := s.writeJSON("deno.json", map[string]any{"imports": imports, "nodeModulesDir": "auto"}); err != nil {
		return nil, err
	}
	archives, err := s.locate(ctx, asked)
	if err != nil {
		return nil, err
	}
	// Deno sets a lock aside unless it has the workspace, and would then check the registry's digests instead. --frozen forbids that.
	workspace := map[string]any{"dependencies": slices.Sorted(maps.Keys(versions))}
	lock := map[string]any{"version": "5", "specifiers": versions, "npm": archives, "workspace": workspace}
	if err := s.writeJSON("deno.lock", lock); err != nil {
		return nil, err
	}
	if _, err := s.deno(ctx, "install", "--frozen", anyAge); err != nil {
		return nil, err
	}
	arrived := map[lockfile.Pin]string{}
	for _, pin := range asked {
		dir := lockfile.DenoDir(pin.Name, pin.Version)
		if _, err := os.Stat(s.path(dir)); err == nil {
			arrived[pin] = dir
		}
	}
	return storeEach(arrived, func(pin lockfile.Pin, dir string) error {
		return to.Put(pin, func(add store.AddFile) error { return s.copyFiles(dir, add) })
	}), nil
}

// locate asks the registry where the archives are. Without an address, some versions of Deno go to the public registry.
func (s scratch) locate(ctx context.Context, pins map[string]lockfile.Pin) (map[string]denoArchive, error) {
	if _, err := s.deno(ctx, "install", "--lockfile-only", anyAge); err != nil {
		return nil, err
	}
	var lock struct{ NPM map[string]denoArchive }
	text, err := os.ReadFile(s.path("deno.lock"))
	// Deno would not check again an archive that it has already.
	forgotten := cmp.Or(os.RemoveAll(s.path("deno")), os.RemoveAll(s.path("node_modules")))
	if err := cmp.Or(err, forgotten, json.Unmarshal(text, &lock)); err != nil {
		return nil, scratchFailure(err)
	}
	archives := map[string]denoArchive{}
	for key, archive := range lock.NPM {
		name, version := lockfile.SplitKey(key)
		if pin, asked := pins[name+"@"+version]; asked {
			archives[pin.String()] = denoArchive{pin.SRI(), archive.Tarball}
		}
	}
	return archives, nil
}

func (s scratch) copyFiles(dir string, add store.AddFile) error {
	return s.files(dir, func(path string, size int64) error {
		file, err := os.Open(path)
		if err != nil {
			return machine.Failure(err)
		}
		defer func() { _ = file.Close() }()
		return add(filepath.ToSlash(path[len(s.path(dir))+1:]), size, file)
	})
}
